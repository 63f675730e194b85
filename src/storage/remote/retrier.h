#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace hermod::storage {

/// How long a store waits. With these, a call to storage that hangs fails in about 20 s.
struct Patience {
  std::chrono::seconds connect_timeout{3};
  std::chrono::seconds stall_timeout{10};
  int attempts = 5;
  /// Each pause is three times the one before, give or take a half.
  std::chrono::milliseconds first_pause{25};
};

/// Repeats what fails as unreachable. Once that has not helped, the storage counts as down: one
/// call at a time tries it, once, so that an outage cannot tie up every thread. Any thread may
/// call.
class Retrier {
 public:
  Retrier(std::string url, const Patience& patience) : url_(std::move(url)), patience_(patience) {}

  /// `attempt` throws a StorageError that gives the bare reason. The one that this throws also
  /// names the storage, the action (such as "read") and the key.
  void run(std::string_view action, std::string_view key, const std::function<void()>& attempt);

 private:
  void repeat(int attempts, const std::function<void()>& attempt);
  void probe(const std::function<void()>& attempt);

  const std::string url_;
  const Patience patience_;
  std::atomic<bool> is_down_ = false;
  std::timed_mutex probing_;
};

}  // namespace hermod::storage
