#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "ingest/kafka/source_config.h"
#include "ingest/readers.h"

namespace hermod::ingest {

struct SourceDefinition {
  /// Of its object in the catalog. Its offsets are stored under it.
  std::uint64_t id = 0;
  std::string name;
  std::string table;
  SourceConfig config;
  Share share;
};

/// What a source's thread tells the world, and the one thing it is told. Any thread may call.
class SourceMonitor {
 public:
  enum class State : std::uint8_t { kConnecting, kRunning, kThrottled, kPaused, kFailing };

  explicit SourceMonitor(const SourceDefinition& definition) : definition_(definition) {}

  void set_state(State state, const std::string& error = {});
  void set_progress(std::int32_t partition, std::optional<std::int64_t> next_offset,
                    std::optional<std::int64_t> lag);
  void set_notice(std::int32_t partition, const std::string& notice);
  void count_skipped(std::int32_t partition);
  std::vector<SourceStatus> status() const;
  /// Until the state is no longer kConnecting.
  void wait_for_connection(std::chrono::milliseconds timeout);

  void set_stopping(bool is_stopping);
  /// Sleeps unless the source is, or is then, told to stop. Returns whether it is.
  bool wait_for_stop(std::chrono::milliseconds timeout = {});

 private:
  struct Partition {
    std::optional<std::int64_t> next_offset;
    std::optional<std::int64_t> lag;
    std::int64_t skipped = 0;
    std::string notice;
  };

  const SourceDefinition& definition_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::kPaused;
  std::string error_;
  std::map<std::int32_t, Partition> partitions_;
  bool is_stopping_ = false;
};

/// One source and, unless it is paused, its thread. Start and stop it from one thread at a time.
class Source {
 public:
  /// Paused.
  Source(table::Store& database, SourceDefinition definition);
  ~Source() { stop(); }

  const SourceDefinition& definition() const { return definition_; }
  SourceMonitor& monitor() { return monitor_; }

  void start();
  /// Waits for the write in progress.
  void stop();

 private:
  void run();

  table::Store& database_;
  const SourceDefinition definition_;
  SourceMonitor monitor_{definition_};
  std::thread thread_;
};

}  // namespace hermod::ingest
