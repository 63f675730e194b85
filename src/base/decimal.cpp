#include "base/decimal.h"

#include <algorithm>

namespace hermod {
namespace {

bool take(std::string_view& text, char wanted) {
  const bool found = text.starts_with(wanted);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') {
    ++count;
  }
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

std::optional<std::int64_t> take_exponent(std::string_view& text) {
  constexpr std::int64_t kBeyondAnyText = std::int64_t{1} << 40;
  const bool negative = take(text, '-');
  if (!negative) {
    take(text, '+');
  }
  const std::string_view digits = take_digits(text);
  std::int64_t exponent = 0;
  for (const char digit : digits) {
    exponent = std::min(exponent * 10 + (digit - '0'), kBeyondAnyText);
  }
  return digits.empty() ? std::nullopt : std::optional(negative ? -exponent : exponent);
}

}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
  Decimal number;
  number.negative_ = take(text, '-');
  const bool has_plus = !number.negative_ && take(text, '+');
  number.whole_ = take_digits(text);
  number.json_ = !has_plus && (number.whole_.size() == 1 ||
                               (number.whole_.size() > 1 && number.whole_[0] != '0'));
  if (take(text, '.')) {
    number.fraction_ = take_digits(text);
    number.json_ = number.json_ && !number.fraction_.empty();
    number.plain_integer_ = false;
  }
  if (take(text, 'e') || take(text, 'E')) {
    const std::optional<std::int64_t> exponent = take_exponent(text);
    if (!exponent) {
      return std::nullopt;
    }
    number.exponent_ = *exponent;
    number.plain_integer_ = false;
  }
  return text.empty() && number.digit_count() > 0 ? std::optional(number) : std::nullopt;
}

std::optional<Decimal> Decimal::parse_json(std::string_view text) {
  const std::optional<Decimal> number = parse(text);
  return number && number->json_ ? number : std::nullopt;
}

int Decimal::digit(std::int64_t index) const {
  if (index < 0 || index >= digit_count()) {
    return 0;
  }
  return (index < std::ssize(whole_) ? whole_[index] : fraction_[index - whole_.size()]) - '0';
}

bool Decimal::is_whole() const {
  for (std::int64_t index = std::max<std::int64_t>(point(), 0); index < digit_count(); ++index) {
    if (digit(index) != 0) {
      return false;
    }
  }
  return true;
}

std::optional<std::int64_t> Decimal::truncated(int power) const {
  // Twenty zeros after the last digit overflow anything but zero.
  const std::int64_t end = std::min(point() + power, digit_count() + 20);
  std::int64_t value = 0;
  for (std::int64_t index = 0; index < end; ++index) {
    if (__builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, negative_ ? -digit(index) : digit(index), &value)) {
      return std::nullopt;
    }
  }
  return value;
}

std::optional<std::int64_t> Decimal::rounded() const {
  std::optional<std::int64_t> value = truncated(0);
  if (value && digit(point()) >= 5 && __builtin_add_overflow(*value, negative_ ? -1 : 1, &*value)) {
    return std::nullopt;
  }
  return value;
}

}  // namespace hermod
