#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace hermod::cluster {

/// A thread that does one chore again and again: after each pause, and whenever it is woken. A
/// failure is logged, once for as long as it stays the same. Make it its owner's last member.
class Ticker {
 public:
  /// `chore` completes "cannot ...".
  Ticker(std::string chore, std::chrono::milliseconds pause, std::function<void()> tick);
  ~Ticker() { stop(); }

  void start();
  /// Any thread may call. If a tick is running, another follows it at once.
  void wake();
  /// Waits for the tick in progress.
  void stop();

 private:
  void run();

  const std::string chore_;
  const std::chrono::milliseconds pause_;
  const std::function<void()> tick_;

  std::mutex mutex_;
  std::condition_variable woken_;
  bool is_due_ = true;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace hermod::cluster
