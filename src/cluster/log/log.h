#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <thread>

#include "cluster/settings.h"
#include "ingest/kafka/client.h"

namespace hermod::cluster {

/// Random, and chosen by the writer.
using RecordId = std::uint64_t;

struct NewRecord {
  std::string topic;
  RecordId id = 0;
  std::string bytes;
};

/// This node's connection to the shards' logs: partition 0 of a Kafka topic for each, which the
/// brokers make at its first use. Failures are thrown as kUnavailable, naming Kafka. Any thread may
/// call.
class Log {
 public:
  struct Bounds {
    std::int64_t low = 0;
    std::int64_t high = 0;
  };

  /// Throws kBadRequest for a bad setting. Waits for no broker.
  explicit Log(const Settings& settings);
  ~Log();

  /// Returns once every record is on all in-sync replicas. After a failure each of them is in its
  /// log either once or not at all.
  void append(std::span<const NewRecord> records);
  Bounds bounds(const std::string& topic);
  /// Frees what is kept for a log that nobody will append to again.
  void forget(const std::string& topic);

 private:
  friend class LogReader;
  class Delivery;
  using TopicPtr = std::shared_ptr<rd_kafka_topic_t>;

  TopicPtr topic_for_writing(const std::string& name);
  /// Rises whenever the readers' connection breaks. It counts all that broke before the call.
  std::uint64_t disruptions();
  [[noreturn]] void fail_unavailable(std::string_view reason) const;

  const std::string brokers_;
  std::mutex disruptions_mutex_;
  std::uint64_t disruptions_ = 0;
  ingest::KafkaClient producer_;
  ingest::KafkaClient consumer_;
  std::mutex topics_mutex_;
  std::map<std::string, TopicPtr> topics_;
  std::atomic<bool> is_stopping_ = false;
  std::thread reporter_;
};

}  // namespace hermod::cluster
