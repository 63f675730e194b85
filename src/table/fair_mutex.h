#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace hermod::table {

/// First come, first served: a thread that locks again and again cannot starve another.
class FairMutex {
 public:
  void lock() {
    std::unique_lock lock(mutex_);
    const std::uint64_t turn = next_turn_++;
    turn_ended_.wait(lock, [&] { return current_turn_ == turn; });
  }

  void unlock() {
    const std::lock_guard lock(mutex_);
    ++current_turn_;
    turn_ended_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable turn_ended_;
  std::uint64_t next_turn_ = 0;
  std::uint64_t current_turn_ = 0;
};

}  // namespace hermod::table
