#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/encoding.h"

// The usual spellings of numbers, read eight digits at a time. Each reader agrees with its namesake
// in base/conversion.h, or gives nothing. The text is followed by kBufferPadding readable bytes.

namespace hermod::ingest {

inline constexpr std::size_t kWordDigits = 8;
inline constexpr std::array<std::uint64_t, kWordDigits + 1> kPowersOfTen = {
    1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};

/// Each digit's value in its byte.
inline std::uint64_t load_digits(const char* text) {
  return load<std::uint64_t>(text) ^ 0x3030303030303030;
}

/// How many of the eight bytes at `text` are digits before the first that is not.
inline std::size_t count_word_digits(const char* text) {
  const std::uint64_t digits = load_digits(text);
  const std::uint64_t above_nine = ((digits + 0x7676767676767676) | digits) & 0x8080808080808080;
  return std::countr_zero(above_nine) / 8;
}

/// Of one to eight digits.
inline std::uint64_t value_of_digits(const char* text, std::size_t count) {
  const std::uint64_t digits = load_digits(text) << (64 - 8 * count);
  const std::uint64_t pairs = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  const std::uint64_t fours = (pairs * 100 + (pairs >> 16)) & 0x0000ffff0000ffff;
  return (fours * 10'000 + (fours >> 32)) & 0xffffffff;
}

inline bool are_digits(const char* text, std::size_t count) {
  return count > 0 && count_word_digits(text) >= count;
}

/// Up to sixteen digits, with no sign.
inline std::optional<std::int64_t> parse_short_bigint(std::string_view text) {
  const char* digits = text.data();
  if (text.size() > 1 && digits[0] == '0') {
    return std::nullopt;
  }
  if (are_digits(digits, text.size())) [[likely]] {
    return value_of_digits(digits, text.size());
  }
  const std::size_t high = text.size() - kWordDigits;
  if (!are_digits(digits, high) || !are_digits(digits + high, kWordDigits)) {
    return std::nullopt;
  }
  return value_of_digits(digits, high) * kPowersOfTen.back() +
         value_of_digits(digits + high, kWordDigits);
}

/// Up to seven digits before the point and eight after it.
inline std::optional<double> parse_short_double(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const std::size_t whole = std::min(count_word_digits(text.data()), text.size());
  if (whole == 0 || whole == kWordDigits || (whole > 1 && text[0] == '0')) {
    return std::nullopt;
  }
  std::uint64_t digits = value_of_digits(text.data(), whole);
  std::size_t decimals = 0;
  if (whole < text.size()) {
    const char* fraction = text.data() + whole + 1;
    decimals = text.size() - whole - 1;
    if (text[whole] != '.' || !are_digits(fraction, decimals)) {
      return std::nullopt;
    }
    digits = digits * kPowersOfTen[decimals] + value_of_digits(fraction, decimals);
  }
  // Both are below 2^53 and so exact, which makes their quotient correctly rounded.
  const double value = static_cast<double>(static_cast<std::int64_t>(digits)) /
                       static_cast<double>(static_cast<std::int64_t>(kPowersOfTen[decimals]));
  return is_negative ? -value : value;
}

}  // namespace hermod::ingest
