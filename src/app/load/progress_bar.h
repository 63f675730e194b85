#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace hermod::app {

/// One line on standard error, if that is a terminal, redrawn as a load goes on.
class ProgressBar {
 public:
  /// Without a total there is no bar and no time left, only counts and the rate.
  explicit ProgressBar(std::optional<std::uint64_t> total_bytes) : total_bytes_(total_bytes) {}

  /// Cheap enough for every read.
  void advance(std::uint64_t more_bytes, std::uint64_t rows);
  void erase();
  double elapsed_seconds() const;

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<std::uint64_t> total_bytes_;
  std::uint64_t bytes_ = 0;
  Clock::time_point started_ = Clock::now();
  Clock::time_point redrawn_ = started_;
  bool shown_ = false;
};

}  // namespace hermod::app
