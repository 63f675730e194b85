#pragma once

#include <chrono>
#include <cstdint>

namespace hermod::table {

/// The machine's clocks, which a test may override. Any thread may call.
class Clock {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  virtual ~Clock() = default;

  /// Nanoseconds since 1970, for what is stored or shown.
  virtual std::int64_t timestamp() const {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  }
  /// Never goes back, for deciding what is due.
  virtual Instant now() const { return std::chrono::steady_clock::now(); }
};

inline const Clock& system_clock() {
  static const Clock clock;
  return clock;
}

}  // namespace hermod::table
