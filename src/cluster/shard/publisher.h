#pragma once

#include <chrono>
#include <cstdint>
#include <future>
#include <optional>
#include <string>

#include "cluster/shard/replica.h"

namespace hermod::cluster {

/// Decides when a shard goes to storage, and sends it there, or has it follow the catalog, on
/// another thread, so that records are applied meanwhile. One thread at a time.
class Publisher {
 public:
  /// `on_done` is called from that other thread, as `check` is.
  Publisher(Replica& replica, table::CheckRunning check, std::function<void()> on_done);

  void note_applied(std::size_t bytes, std::int64_t sequence);
  /// Where Kafka's retention has got to.
  void note_log_start(std::int64_t sequence);
  void note_definition(const table::DefinitionPtr& definition);
  /// Asks for all that has been applied until now to be published at once.
  void hurry();
  /// Whether what hurry() asked for is done.
  bool has_hurried() const { return wanted_ && published_ >= *wanted_; }
  /// Why the last attempt failed. Empty if it did not.
  const std::string& failure() const { return failure_; }

  /// Collects what has ended and starts what is due.
  void tick();

 private:
  using Clock = std::chrono::steady_clock;

  bool is_publish_due() const;
  void collect();

  Replica& replica_;
  const table::CheckRunning check_;
  const std::function<void()> on_done_;

  // Sequences in the log.
  std::int64_t applied_;
  std::int64_t published_;
  std::int64_t log_start_ = 0;
  std::optional<std::int64_t> wanted_;

  std::size_t unpublished_bytes_ = 0;
  Clock::time_point unpublished_since_;
  table::DefinitionPtr definition_;
  bool is_behind_catalog_ = false;
  std::string failure_;
  Clock::time_point not_before_;
  std::atomic<bool> has_ended_ = false;
  /// Gives the sequence that is then in storage.
  std::future<std::int64_t> running_;
};

}  // namespace hermod::cluster
