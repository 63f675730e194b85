#include "query/expression/cast.h"

#include <absl/strings/ascii.h>
#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/conversion.h"
#include "base/decimal.h"
#include "base/error.h"
#include "base/time_parser.h"
#include "query/expression/row_kernel.h"

namespace hermod::query {
namespace {

std::string_view stripped(std::string_view text) {
  const absl::string_view rest = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {rest.data(), rest.size()};
}

std::optional<bool> boolean_of_text(std::string_view text) {
  text = stripped(text);
  const std::string word = absl::AsciiStrToLower({text.data(), text.size()});
  if (word == "true" || word == "t" || word == "yes" || word == "y" || word == "1") {
    return true;
  }
  if (word == "false" || word == "f" || word == "no" || word == "n" || word == "0") {
    return false;
  }
  return std::nullopt;
}

std::optional<std::int64_t> bigint_of_hexadecimal(std::string_view digits) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, 16);
  const bool is_whole_text = error == std::errc() && end == digits.end() && digits[0] != '-';
  return is_whole_text ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> bigint_of_text(std::string_view text) {
  if (const std::optional<std::int64_t> plain = parse_bigint(text)) {
    return plain;
  }
  text = stripped(text);
  if (text.starts_with("0x") || text.starts_with("0X")) {
    return bigint_of_hexadecimal(text.substr(2));
  }
  const std::optional<Decimal> decimal = Decimal::parse(text);
  return decimal ? decimal->rounded() : std::nullopt;
}

std::optional<double> double_of_text(std::string_view text) {
  text = stripped(text);
  text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole_text = error == std::errc() && end == text.data() + text.size();
  const bool too_large = std::isinf(value) && Decimal::parse(text);
  return whole_text && !too_large ? std::optional(value) : std::nullopt;
}

std::optional<Instant> instant_of(ParsedTime parsed) {
  return parsed.ok() ? std::optional(Instant{parsed.time}) : std::nullopt;
}

/// A bare number is no time here, or TRY_CAST would find one in every code and amount.
std::optional<Instant> instant_of_text(std::string_view text) {
  return Decimal::parse(stripped(text)) ? std::nullopt : instant_of(TimeParser().parse(text));
}

std::optional<Instant> instant_of_double(double number) {
  char text[kMaxSlotChars];
  return instant_of(parse_epoch({text, write_double(number, text)}));
}

template <typename Function>
Vector convert(const Vector& source, Function function) {
  return RowKernel(function).kernel({&source, 1});
}

Vector from_strings(const Vector& source, Type type) {
  switch (type) {
    case Type::kBoolean:
      return convert(source, boolean_of_text);
    case Type::kBigint:
      return convert(source, bigint_of_text);
    case Type::kDouble:
      return convert(source, double_of_text);
    default:
      return convert(source, instant_of_text);
  }
}

Vector from_doubles(const Vector& source, Type type) {
  switch (type) {
    case Type::kBoolean:
      return convert(source, [](double value) { return value != 0; });
    case Type::kBigint:
      return convert(source, [](double value) { return exact_bigint(std::nearbyint(value)); });
    default:
      return convert(source, instant_of_double);
  }
}

Vector doubles_of_integers(const Vector& source) {
  Vector result = result_for(Type::kDouble, {&source, 1});
  const std::span integers(source.values<std::int64_t>(), source.size());
  auto* doubles = result.mutable_values<double>();
  constexpr KeyRange kNarrow{INT32_MIN, INT32_MAX};
  if (source.bounds() && kNarrow.covers(*source.bounds())) {
    // Most processors have a vector instruction for 32-bit integers only.
    std::ranges::transform(integers, doubles,
                           [](std::int64_t value) { return static_cast<std::int32_t>(value); });
  } else {
    std::ranges::copy(integers, doubles);
  }
  return result;
}

Vector from_integers(const Vector& source, Type type) {
  switch (type) {
    case Type::kBoolean:
      return convert(source, [](std::int64_t value) { return value != 0; });
    case Type::kBigint:
      return source.retyped(type);
    case Type::kDouble:
      return doubles_of_integers(source);
    default:
      return convert(source, [](std::int64_t value) { return instant_of(time_of_epoch(value)); });
  }
}

/// A time is spelt as DuckDB casts it: `2026-03-01 12:00:00.25`.
Vector to_strings(const Vector& source, Type type) {
  Vector result = result_for(type, {&source, 1});
  for (std::size_t row = 0; row < source.size(); ++row) {
    char text[kMaxSlotChars];
    char* end = write_slot(source.type(), source.slot_at(row), text);
    if (source.type() == Type::kTimestamp) {
      std::replace(text, --end, 'T', ' ');
    }
    set_string(result, row, {text, end});
  }
  clear_under_nulls(result);
  return result;
}

[[noreturn]] void fail_to_convert(const Value& value, Type type) {
  const std::string text = to_text(value);
  if (type == Type::kTimestamp && is_string(value.type()) && Decimal::parse(stripped(text))) {
    fail(ErrorCode::kInvalidValue,
         "{} is a number, not a time; read it with strptime(), or CAST it to BIGINT first",
         quoted_excerpt(text));
  }
  if (type == Type::kTimestamp) {
    fail(ErrorCode::kInvalidValue, "{}",
         describe_time_failure(text, TimeParser().parse(text).status));
  }
  const bool too_large = is_numeric(type) && Decimal::parse(stripped(text));
  fail(too_large ? ErrorCode::kOverflow : ErrorCode::kInvalidValue,
       "{} {} {}; TRY_CAST gives NULL for such values", quoted_excerpt(text),
       too_large ? "is out of range for" : "cannot be converted to", name_of(type));
}

}  // namespace

bool can_cast(Type from, Type to) {
  if (from == to || is_string(from) || is_string(to)) {
    return true;
  }
  return from != Type::kTimestamp && (to != Type::kTimestamp || is_numeric(from));
}

Vector try_cast_vector(const Vector& source, Type type) {
  if (source.type() == type || (is_string(source.type()) && is_string(type))) {
    return source.retyped(type);
  }
  if (!can_cast(source.type(), type)) {
    fail(ErrorCode::kTypeMismatch, "a {} cannot be converted to {}", name_of(source.type()),
         name_of(type));
  }
  if (is_string(type)) {
    return to_strings(source, type);
  }
  if (is_string(source.type())) {
    return from_strings(source.flattened(), type);
  }
  return source.type() == Type::kDouble ? from_doubles(source, type) : from_integers(source, type);
}

Vector cast_vector(const Vector& source, Type type) {
  Vector result = try_cast_vector(source, type);
  const std::uint8_t* after = result.nulls();
  const std::uint8_t* before = source.nulls();
  if (after == nullptr || (before != nullptr && std::equal(after, after + result.size(), before))) {
    return result;
  }
  for (std::size_t row = 0; row < source.size(); ++row) {
    if (result.is_null(row) && !source.is_null(row)) {
      fail_to_convert(source.value_at(row), type);
    }
  }
  return result;
}

Value cast_value(const Value& value, Type type) {
  if (value.type() == type) {
    return value;
  }
  return value.is_null() ? Value::null(type)
                         : cast_vector(Vector::repeated(value, 1), type).value_at(0);
}

}  // namespace hermod::query
