#pragma once

#include <atomic>

#include "table/clock.h"

namespace hermod::fakes {

/// Stands still until it is moved.
class ManualClock final : public table::Clock {
 public:
  void advance(std::chrono::nanoseconds length) { elapsed_ += length.count(); }

  std::int64_t timestamp() const override { return kStart + elapsed_; }
  Instant now() const override { return Instant(std::chrono::nanoseconds(elapsed_)); }

 private:
  static constexpr std::int64_t kStart = 1'700'000'000'000'000'000;

  std::atomic<std::int64_t> elapsed_ = 0;
};

}  // namespace hermod::fakes
