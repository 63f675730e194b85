#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/value.h"

namespace hermod {

// Conversions that lose nothing, or give nothing. SQL's CAST is more lenient.

/// An optional minus and digits that fit. Not `007`, `+7`, `-0`, ` 7` or `7.0`.
std::optional<std::int64_t> parse_bigint(std::string_view text);
/// Also `3.0` and `1e3`: any number in JSON's grammar that is exactly a BIGINT, read as digits.
std::optional<std::int64_t> parse_whole_number(std::string_view text);
/// A finite number in JSON's grammar, so not `007`, `.5` or `nan`; and not an integer that a
/// DOUBLE would change, such as `9007199254740993`.
std::optional<double> parse_double(std::string_view text);
/// `true` or `false`, in any case.
std::optional<bool> parse_boolean(std::string_view text);

std::optional<double> exact_double(std::int64_t value);
std::optional<std::int64_t> exact_bigint(double value);

/// Room enough for any slot as text.
inline constexpr std::size_t kMaxSlotChars = 32;

/// Writes the fewest digits that read back as the same double, and returns their end: `0.1`,
/// `3.0`, `1e+21`. The results `nan`, `inf` and `-inf` are not JSON.
char* write_double(double value, char* out);
/// Writes `true`, `42`, a double as above, or a time in RFC 3339, and returns the end.
char* write_slot(Type type, std::int64_t slot, char* out);
void append_slot(Type type, std::int64_t slot, std::string& out);
/// A string as it is, a slot as above, or `NULL`.
std::string to_text(const Value& value);
/// As SQL would spell it: strings and times are quoted.
std::string to_literal(const Value& value);

/// Appends the text in double quotes, escaped. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string_view text, std::string& out);

/// The start of a user's text in single quotes, short enough for an error message.
std::string quoted_excerpt(std::string_view text);

}  // namespace hermod
