#pragma once

#include <chrono>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/log/chunk.h"
#include "cluster/log/log.h"

namespace hermod::cluster {

/// How far a log has been read.
struct LogPosition {
  /// The next offset, with the number of times that the topic was made anew in its top 16 bits. So
  /// it only ever rises.
  std::int64_t sequence = 0;
  /// Of the message before, by which a topic that was made anew is noticed. 0 if there is none.
  std::uint64_t fingerprint = 0;
};

struct LogEntry {
  RecordId id = 0;
  std::string bytes;
  /// If not empty, this is no record, but says what Kafka has lost.
  std::string loss;
  LogPosition after;
};

/// Reads the records of one shard's log in order. Failures are thrown as kUnavailable, and reading
/// may go on after them. One thread at a time, but for interrupt().
class LogReader {
 public:
  /// The log must outlive the reader, and have no other for this topic.
  LogReader(Log& log, std::string topic);
  ~LogReader();

  /// Call it first.
  void start_at(const LogPosition& position);
  /// None if the time passes or a chunk comes that completes no record.
  std::optional<LogEntry> next(std::chrono::milliseconds timeout);
  /// Makes the present or the next call of next() return at once.
  void interrupt();

  /// Asks the brokers where the log ends now. Returns the sequence of its start.
  std::int64_t find_end();
  /// Whether next() has returned all that was in the log at the last find_end().
  bool has_reached_end() const { return !loss_ && !is_checking_ && offset_ >= end_; }

 private:
  struct Partial {
    RecordId record = 0;
    std::string bytes;
    std::uint16_t chunks = 0;
  };

  LogPosition position() const;
  void fetch_from(std::int64_t offset);
  void fetch_with_check();
  void stop_fetching();
  void fit_within(const Log::Bounds& bounds);
  void start_over(const Log::Bounds& bounds);
  void skip_to(std::int64_t offset, std::string loss);

  std::optional<LogEntry> take(const rd_kafka_message_t& message);
  void take_again(const rd_kafka_message_t& message);
  std::optional<LogEntry> finish(const ChunkKey& key, std::string_view last_chunk);
  Partial& partial_of(RecordId record);
  void collect(const ChunkKey& key, std::string_view chunk);

  Log& log_;
  const std::string name_;
  const ingest::Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue_;
  ingest::KafkaTopic topic_;
  bool is_fetching_ = false;
  std::uint64_t known_disruptions_ = 0;

  std::int64_t lives_ = 0;
  /// The first that has not been dealt with.
  std::int64_t offset_ = 0;
  std::uint64_t fingerprint_ = 0;
  std::int64_t end_ = 0;
  /// The message before `offset_` is being read again, to see that the topic is the same one.
  bool is_checking_ = false;
  /// The record at `offset_`, whose earlier chunks are being read again.
  std::optional<RecordId> wanted_;
  /// Newest first.
  std::list<Partial> partials_;
  std::optional<std::string> loss_;
};

}  // namespace hermod::cluster
