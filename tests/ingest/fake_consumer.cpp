#include "ingest/fake_consumer.h"

#include <numeric>
#include <thread>
#include <utility>

#include "base/error.h"

namespace hermod::ingest::test {

using Kind = KafkaEvent::Kind;

std::optional<std::vector<std::int32_t>> FakeConsumer::partitions() {
  if (topic_.empty()) {
    fail(ErrorCode::kNotFound, "there is no such topic");
  }
  std::vector<std::int32_t> ids(topic_.size());
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

Consumer::Watermarks FakeConsumer::watermarks(std::int32_t partition) {
  return {topic_[partition].low, topic_[partition].high()};
}

std::int64_t FakeConsumer::offset_at(std::int32_t partition, Timestamp time) {
  std::int64_t offset = topic_[partition].low;
  while (offset < topic_[partition].high() && topic_[partition].entries[offset].time < time) {
    ++offset;
  }
  return offset;
}

void FakeConsumer::assign(const Offsets& offsets) {
  cursors_.clear();
  for (const auto& [id, offset] : offsets) {
    cursors_[id].offset = offset == kEarliest ? topic_[id].low : offset;
  }
}

KafkaEvent FakeConsumer::next_event(std::int32_t id, Cursor& cursor) const {
  const FakePartition& partition = topic_[id];
  if (cursor.offset < partition.low || cursor.offset > partition.high()) {
    return {Kind::kOutOfRange, {id, cursor.offset}};
  }
  while (cursor.offset < partition.high()) {
    const std::int64_t offset = cursor.offset++;
    cursor.has_told_end = false;
    if (partition.entries[offset].is_corrupt) {
      return {Kind::kUnreadable, {id, offset}, "failed CRC32C check"};
    }
    if (const FakePartition::Entry& entry = partition.entries[offset]; entry.value) {
      return {Kind::kMessage, {id, offset, *entry.value, {}, entry.time}};
    }
  }
  return {std::exchange(cursor.has_told_end, true) ? Kind::kNothing : Kind::kEnd,
          {id, cursor.offset}};
}

KafkaEvent FakeConsumer::poll(std::chrono::milliseconds timeout) {
  for (auto& [id, cursor] : cursors_) {
    if (KafkaEvent event = next_event(id, cursor); event.kind != Kind::kNothing) {
      return event;
    }
  }
  if (timeout.count() > 0) {
    when_idle_();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return {.message = {.partition = -1}};
}

std::optional<std::int64_t> FakeConsumer::known_end(std::int32_t partition) const {
  return topic_[partition].high();
}

}  // namespace hermod::ingest::test
