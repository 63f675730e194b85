#include "base/conversion.h"

#include <absl/strings/match.h>
#include <fast_float/fast_float.h>
#include <fmt/compile.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/decimal.h"
#include "base/encoding.h"
#include "base/time.h"

namespace hermod {
namespace {

constexpr double kTwoToThe63 = 0x1p63;

char* write_text(std::string_view text, char* out) {
  return out + text.copy(out, text.size());
}

bool is_plain_json(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
}

/// How many leading bytes are ASCII that needs no escape.
std::size_t plain_json_prefix(std::string_view text) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  std::size_t count = 0;
  for (; count + 8 <= text.size(); count += 8) {
    // The subtractions borrow, and so set a byte's top bit, only at or after a byte they look for.
    const auto word = load<std::uint64_t>(text.data() + count);
    const std::uint64_t flagged = word | (word - kOnes * ' ') | ((word ^ (kOnes * '"')) - kOnes) |
                                  ((word ^ (kOnes * '\\')) - kOnes);
    if ((flagged & (kOnes * 0x80)) != 0) {
      break;
    }
  }
  while (count < text.size() && is_plain_json(text[count])) {
    ++count;
  }
  return count;
}

/// Appends the first character, which is not plain, and returns how many bytes it had.
std::size_t append_special_json(std::string_view text, std::string& out) {
  constexpr std::string_view kEscaped = "\"\\\n\r\t\b\f";
  constexpr std::string_view kEscapes = "\"\\nrtbf";
  if (static_cast<unsigned char>(text[0]) >= 0x80) {
    utf8proc_int32_t code_point = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code_point);
    out += length > 0 ? text.substr(0, length) : "\uFFFD";
    return length > 0 ? length : 1;
  }
  if (const std::size_t index = kEscaped.find(text[0]); index != std::string_view::npos) {
    out += {'\\', kEscapes[index]};
  } else {
    out += fmt::format("\\u{:04x}", static_cast<int>(text[0]));
  }
  return 1;
}

}  // namespace

std::optional<std::int64_t> parse_bigint(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    return std::nullopt;
  }
  const bool leading_zero = text[text[0] == '-' ? 1 : 0] == '0' && text.size() > 1;
  return leading_zero ? std::nullopt : std::optional(value);
}

std::optional<std::int64_t> parse_whole_number(std::string_view text) {
  if (const std::optional<std::int64_t> value = parse_bigint(text)) {
    return value;
  }
  const std::optional<Decimal> decimal = Decimal::parse_json(text);
  return decimal && decimal->is_whole() ? decimal->truncated(0) : std::nullopt;
}

std::optional<double> parse_double(std::string_view text) {
  constexpr std::size_t kAlwaysExactDigits = 15;
  const std::optional<Decimal> decimal = Decimal::parse_json(text);
  if (!decimal) {
    return std::nullopt;
  }
  double value = 0;
  fast_float::from_chars(text.data(), text.data() + text.size(), value);
  const bool changed = decimal->is_plain_integer() && text.size() > kAlwaysExactDigits &&
                       fmt::format("{:.0f}", value) != text;
  return std::isfinite(value) && !changed ? std::optional(value) : std::nullopt;
}

std::optional<bool> parse_boolean(std::string_view text) {
  const absl::string_view word(text.data(), text.size());
  if (absl::EqualsIgnoreCase(word, "true")) {
    return true;
  }
  return absl::EqualsIgnoreCase(word, "false") ? std::optional(false) : std::nullopt;
}

std::optional<double> exact_double(std::int64_t value) {
  const auto converted = static_cast<double>(value);
  return exact_bigint(converted) == value ? std::optional(converted) : std::nullopt;
}

std::optional<std::int64_t> exact_bigint(double value) {
  if (!(value >= -kTwoToThe63 && value < kTwoToThe63) || std::trunc(value) != value) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(value);
}

char* write_double(double value, char* out) {
  if (std::isnan(value)) {
    return write_text("nan", out);
  }
  char* end = fmt::format_to(out, FMT_COMPILE("{}"), value);
  const bool looks_whole = std::all_of(
      out, end, [](char letter) { return letter == '-' || (letter >= '0' && letter <= '9'); });
  return looks_whole ? write_text(".0", end) : end;
}

char* write_slot(Type type, std::int64_t slot, char* out) {
  switch (type) {
    case Type::kBoolean:
      return write_text(slot != 0 ? "true" : "false", out);
    case Type::kDouble:
      return write_double(std::bit_cast<double>(slot), out);
    case Type::kTimestamp:
      return write_time(slot, out);
    default:
      return std::to_chars(out, out + kMaxSlotChars, slot).ptr;
  }
}

void append_slot(Type type, std::int64_t slot, std::string& out) {
  char text[kMaxSlotChars];
  out.append(text, write_slot(type, slot, text) - text);
}

std::string to_text(const Value& value) {
  if (value.is_null()) {
    return "NULL";
  }
  std::string text = value.as_string();
  if (!is_string(value.type())) {
    append_slot(value.type(), value.slot(), text);
  }
  return text;
}

std::string to_literal(const Value& value) {
  if (value.is_null() || !(is_string(value.type()) || value.type() == Type::kTimestamp)) {
    return to_text(value);
  }
  std::string literal = "'";
  for (const char letter : to_text(value)) {
    literal.append(letter == '\'' ? 2 : 1, letter);
  }
  return literal + "'";
}

void append_json_string(std::string_view text, std::string& out) {
  out += '"';
  while (!text.empty()) {
    const std::size_t plain = plain_json_prefix(text);
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (!text.empty()) {
      text.remove_prefix(append_special_json(text, out));
    }
  }
  out += '"';
}

std::string quoted_excerpt(std::string_view text) {
  constexpr std::size_t kMostBytes = 80;
  if (text.size() <= kMostBytes) {
    return fmt::format("'{}'", text);
  }
  std::size_t end = kMostBytes;
  while (end > 0 && (text[end] & 0xc0) == 0x80) {
    --end;
  }
  return fmt::format("'{}...'", text.substr(0, end));
}

}  // namespace hermod
