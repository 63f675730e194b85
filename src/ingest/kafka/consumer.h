#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/kafka/source_config.h"

namespace hermod::ingest {

/// Its bytes last until the consumer's next poll.
struct KafkaMessage {
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  /// None for a tombstone.
  std::optional<std::string_view> value;
  std::string_view key;
  std::optional<Timestamp> time;
};

struct KafkaEvent {
  enum class Kind : std::uint8_t {
    kNothing,
    kMessage,
    /// The partition has nothing more for now; its end is the message's offset.
    kEnd,
    /// The partition does not have the offset that was asked for.
    kOutOfRange,
    /// A batch at the message's offset is corrupt. librdkafka may go on after it.
    kUnreadable,
    /// Something failed that librdkafka tries again by itself.
    kTrouble,
    /// The brokers or the topic are gone. What comes back may be another topic of the same name.
    kLost,
  };

  Kind kind = Kind::kNothing;
  KafkaMessage message;
  std::string reason;
};

/// By partition.
using Offsets = std::map<std::int32_t, std::int64_t>;

/// Reads one topic from given offsets, in no consumer group. Failures are thrown as kUnavailable.
/// Use from one thread at a time.
class Consumer {
 public:
  /// For `assign`.
  static constexpr std::int64_t kEarliest = -2;

  struct Watermarks {
    std::int64_t low = 0;
    std::int64_t high = 0;
  };

  /// Throws kBadRequest if librdkafka would refuse the settings. Connects to nothing.
  static void check_settings(const SourceConfig& config);
  /// One whose threads, librdkafka's, fetch ahead into a queue of `prefetch_bytes`.
  static std::unique_ptr<Consumer> create(const SourceConfig& config,
                                          const std::string& source_name,
                                          std::size_t prefetch_bytes);
  virtual ~Consumer() = default;

  /// Nothing if the brokers do not answer within a second. Throws kNotFound if the topic is absent.
  virtual std::optional<std::vector<std::int32_t>> partitions() = 0;
  virtual Watermarks watermarks(std::int32_t partition) = 0;
  /// Of the first message at or after that time, or else the partition's end.
  virtual std::int64_t offset_at(std::int32_t partition, Timestamp time) = 0;

  /// Reads these partitions and no others, dropping what was fetched before.
  virtual void assign(const Offsets& offsets) = 0;
  virtual KafkaEvent poll(std::chrono::milliseconds timeout) = 0;
  /// The partition's end, as of its last fetch.
  virtual std::optional<std::int64_t> known_end(std::int32_t partition) const = 0;
  /// Once its queue has been full, librdkafka 2.0 fetches again only when something else wakes
  /// the broker's thread, or after a second. This wakes those of all leaders.
  virtual void resume_fetching() = 0;
  /// For lag monitors only. It does not wait, and may fail unseen.
  virtual void commit(const Offsets& offsets) = 0;
};

}  // namespace hermod::ingest
