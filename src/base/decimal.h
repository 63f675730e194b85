#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hermod {

/// A number as the digits it was written in, so that it need not pass through a double. Borrows
/// its text.
class Decimal {
 public:
  /// `-12.5e3`; also `+7`, `007`, `.5` and `5.`.
  static std::optional<Decimal> parse(std::string_view text);
  /// Only the first of those.
  static std::optional<Decimal> parse_json(std::string_view text);

  /// Whether it was written with neither a point nor an exponent.
  bool is_plain_integer() const { return plain_integer_; }
  bool is_whole() const;
  /// The number times 10^`power`, cut towards zero. Nothing if that is no BIGINT.
  std::optional<std::int64_t> truncated(int power) const;
  /// With halves away from zero.
  std::optional<std::int64_t> rounded() const;

 private:
  std::int64_t digit_count() const { return std::ssize(whole_) + std::ssize(fraction_); }
  /// How many digits stand before the point, once the exponent has moved it.
  std::int64_t point() const { return std::ssize(whole_) + exponent_; }
  /// Zero beyond both ends.
  int digit(std::int64_t index) const;

  bool negative_ = false;
  bool plain_integer_ = true;
  bool json_ = true;
  std::string_view whole_;
  std::string_view fraction_;
  std::int64_t exponent_ = 0;
};

}  // namespace hermod
