#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace hermod::ingest {

/// A Kafka broker inside this process, on loopback, for the demo, tests and benchmarks. It is
/// librdkafka's mock: it keeps the newest 5 MiB of each partition, in memory.
class EmbeddedBroker {
 public:
  EmbeddedBroker();
  ~EmbeddedBroker();

  /// As `brokers` takes it.
  std::string address() const;
  void create_topic(const std::string& topic, int partitions);
  /// Drops every connection and takes no more until `come_back`. Messages are kept.
  void go_away();
  void come_back();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Sends messages to one topic, in order within a partition. Throws kUnavailable on failure.
class Producer {
 public:
  struct Message {
    /// None for a tombstone.
    std::optional<std::string_view> value;
    std::optional<std::string_view> key;
    /// By default chosen by the key, or at random.
    std::optional<std::int32_t> partition;
  };

  Producer(const std::string& brokers, const std::string& topic);
  ~Producer();

  /// Copies the message into a bounded queue, waiting for room.
  void send(const Message& message);
  /// Waits until the broker has everything sent so far.
  void flush();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hermod::ingest
