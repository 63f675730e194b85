#pragma once

#include <cstdint>

namespace hermod::query {

/// Divides by one positive number with two multiplications in place of a division.
class Divisor {
 public:
  struct Result {
    std::uint64_t quotient;
    std::uint64_t remainder;
  };

  explicit Divisor(std::uint64_t value) : value_(value), reciprocal_(UINT64_MAX / value) {}

  Result divide(std::uint64_t dividend) const {
    __extension__ using Product = unsigned __int128;
    // This quotient is right, or one too small.
    const auto quotient = static_cast<std::uint64_t>((Product{dividend} * reciprocal_) >> 64);
    const std::uint64_t rest = dividend - quotient * value_;
    const std::uint64_t is_short = rest >= value_ ? 1 : 0;
    return {quotient + is_short, rest - (value_ & -is_short)};
  }

 private:
  std::uint64_t value_;
  std::uint64_t reciprocal_;
};

}  // namespace hermod::query
