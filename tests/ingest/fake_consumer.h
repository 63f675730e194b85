#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ingest/kafka/consumer.h"

namespace hermod::ingest::test {

/// A partition as a real broker keeps it, with what librdkafka's mock lacks.
struct FakePartition {
  struct Entry {
    /// None for an offset that delivers nothing, such as a transaction's marker.
    std::optional<std::string> value;
    Timestamp time = 0;
    bool is_corrupt = false;
  };

  /// By offset.
  std::vector<Entry> entries;
  /// Retention has deleted the offsets before this one.
  std::int64_t low = 0;

  std::int64_t high() const { return std::ssize(entries); }
};

using FakeTopic = std::vector<FakePartition>;

class FakeConsumer final : public Consumer {
 public:
  /// `when_idle` is called in place of a wait for messages, and may change the topic.
  FakeConsumer(const FakeTopic& topic, std::function<void()> when_idle)
      : topic_(topic), when_idle_(std::move(when_idle)) {}

  std::optional<std::vector<std::int32_t>> partitions() override;
  Watermarks watermarks(std::int32_t partition) override;
  std::int64_t offset_at(std::int32_t partition, Timestamp time) override;
  void assign(const Offsets& offsets) override;
  KafkaEvent poll(std::chrono::milliseconds timeout) override;
  std::optional<std::int64_t> known_end(std::int32_t partition) const override;
  void resume_fetching() override {}
  void commit(const Offsets& offsets) override { committed = offsets; }

  Offsets committed;

 private:
  struct Cursor {
    std::int64_t offset = 0;
    bool has_told_end = false;
  };

  KafkaEvent next_event(std::int32_t id, Cursor& cursor) const;

  const FakeTopic& topic_;
  std::function<void()> when_idle_;
  std::map<std::int32_t, Cursor> cursors_;
};

}  // namespace hermod::ingest::test
