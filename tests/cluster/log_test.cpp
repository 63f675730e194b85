#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "base/error.h"
#include "cluster/log/log_reader.h"
#include "ingest/embedded_kafka.h"

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr const char* kTopic = "log";

/// No two chunks of it are alike.
std::string bytes_of(RecordId id, std::size_t size) {
  std::minstd_rand dice(id);
  std::string bytes(size, '\0');
  for (std::size_t place = 0; place < size; place += 1000) {
    bytes[place] = static_cast<char>(dice());
  }
  return bytes;
}

class LogTest : public testing::Test {
 protected:
  void append(RecordId id, std::size_t size) {
    const NewRecord record{kTopic, id, bytes_of(id, size)};
    log_.append({&record, 1});
  }

  /// One chunk, as another writer would send it, of a record that has a byte more than a chunk.
  void send_chunk(const ChunkKey& key) {
    const std::string chunk =
        bytes_of(key.record, kChunkBytes + 1).substr(key.index * kChunkBytes, kChunkBytes);
    send({reinterpret_cast<const char*>(&key), sizeof key}, chunk);
  }

  void send(std::string_view key, std::string_view value) {
    ingest::Producer producer(broker_.address(), kTopic);
    producer.send({.value = value, .key = key, .partition = 0});
    producer.flush();
  }

  std::vector<LogEntry> read_from(const LogPosition& position) {
    LogReader reader(log_, kTopic);
    reader.start_at(position);
    std::vector<LogEntry> entries;
    for (reader.find_end(); !reader.has_reached_end();) {
      if (std::optional<LogEntry> entry = reader.next(100ms)) {
        entries.push_back(std::move(*entry));
      }
    }
    return entries;
  }

  ingest::EmbeddedBroker broker_;
  Log log_{{.kafka = broker_.address(), .node = "test"}};
};

TEST_F(LogTest, RecordsOfAnySizeComeBackFromAnyPosition) {
  const std::vector<std::size_t> sizes = {0, 1, kChunkBytes, kChunkBytes + 1, 3 * kChunkBytes, 7};
  for (std::size_t place = 0; place < sizes.size(); ++place) {
    append(place + 1, sizes[place]);
  }
  LogPosition position;
  for (std::size_t first = 0; first < sizes.size(); ++first) {
    const std::vector<LogEntry> entries = read_from(position);
    ASSERT_EQ(entries.size(), sizes.size() - first);
    for (std::size_t place = first; place < sizes.size(); ++place) {
      EXPECT_EQ(entries[place - first].id, place + 1);
      EXPECT_TRUE(entries[place - first].bytes == bytes_of(place + 1, sizes[place]));
    }
    position = entries.front().after;
  }
  EXPECT_TRUE(read_from(position).empty());
}

TEST_F(LogTest, ARecordStandsWhereItEndsAndAnUnfinishedOneIsNothing) {
  send_chunk({.index = 0, .count = 2, .record = 1});
  send_chunk({.index = 0, .count = 2, .record = 2});
  append(3, 10);
  send_chunk({.index = 1, .count = 2, .record = 1, .first_offset = 0});

  const std::vector<LogEntry> all = read_from({});
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(all[0].id, 3U);
  // This reader starts between the two chunks.
  const std::vector<LogEntry> rest = read_from(all[0].after);
  ASSERT_EQ(rest.size(), 1U);
  EXPECT_TRUE(rest[0].bytes == bytes_of(1, kChunkBytes + 1));
  EXPECT_EQ(rest[0].after.sequence, all[1].after.sequence);
}

TEST_F(LogTest, WhatRetentionTookIsReported) {
  append(1, 10);
  const LogPosition position = read_from({}).back().after;
  for (RecordId id = 2; id <= 16; ++id) {
    append(id, kChunkBytes);
  }
  const std::vector<LogEntry> entries = read_from(position);
  EXPECT_THAT(entries.front().loss, HasSubstr("Kafka deleted offsets 1.."));
  EXPECT_EQ(entries[1].id, static_cast<RecordId>(entries.front().after.sequence) + 1);
  EXPECT_EQ(entries.back().id, 16U);
}

TEST_F(LogTest, ATopicThatWasMadeAnewIsReadFromItsStart) {
  append(1, 10);
  append(2, 10);
  for (const std::int64_t sequence : {1, 2, 3, 50}) {
    const std::vector<LogEntry> entries = read_from({sequence, /*fingerprint=*/12345});
    ASSERT_EQ(entries.size(), 3U);
    EXPECT_THAT(entries[0].loss, HasSubstr("made anew"));
    EXPECT_GT(entries[0].after.sequence, sequence);
    EXPECT_EQ(entries[1].id, 1U);
    EXPECT_TRUE(read_from(entries[2].after).empty());
  }
}

TEST_F(LogTest, AStrangersMessageIsSkippedWithANotice) {
  send("key", "value");
  append(1, 10);
  const std::vector<LogEntry> entries = read_from({});
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_THAT(entries[0].loss, HasSubstr("not written by Hermod"));
  EXPECT_EQ(entries[1].id, 1U);
}

}  // namespace
}  // namespace hermod::cluster
