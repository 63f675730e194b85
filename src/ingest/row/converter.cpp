#include "ingest/row/converter.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "ingest/format/lines.h"

namespace hermod::ingest {
namespace {

constexpr std::size_t kGroupDigits = 3;

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

/// Moves past what stands between thousands: the mark that is not the decimal one, an apostrophe,
/// or a space that does not break.
bool take_group_mark(std::string_view& text, char decimal_mark) {
  const std::array<std::string_view, 5> marks = {decimal_mark == ',' ? "." : ",", "'", "\u2019",
                                                 "\u00a0", "\u202f"};
  for (const std::string_view mark : marks) {
    if (text.starts_with(mark)) {
      text.remove_prefix(mark.size());
      return true;
    }
  }
  return false;
}

/// Spells a spreadsheet's number in JSON's way. False if its digits are not grouped by threes.
bool respell_number(std::string_view text, char decimal_mark, std::string& out) {
  out.clear();
  if (text.starts_with('-') || text.starts_with("\u2212")) {
    out += '-';
    text.remove_prefix(text[0] == '-' ? 1 : 3);
  }
  const std::string_view first = take_digits(text);
  const bool has_fraction_only = first.empty() && text.starts_with(decimal_mark);
  out += has_fraction_only ? "0" : first;
  const bool may_be_grouped = !first.empty() && first.size() <= kGroupDigits && first != "0";
  while (may_be_grouped && take_group_mark(text, decimal_mark)) {
    const std::string_view group = take_digits(text);
    if (group.size() != kGroupDigits) {
      return false;
    }
    out += group;
  }
  if (text.starts_with(decimal_mark)) {
    out += '.';
    text.remove_prefix(1);
  }
  out += text;
  return true;
}

}  // namespace

std::string_view Converter::plain_number(const Scalar& value) {
  if (value.kind != Scalar::Kind::kCell || decimal_mark_ == 0) {
    return value.text;
  }
  const std::string_view text = trimmed(value.text);
  return respell_number(text, decimal_mark_, number_) ? std::string_view(number_) : text;
}

ParsedTime Converter::to_time(const Scalar& value) const {
  const ParsedTime parsed = times_.parse(value.text);
  if (parsed.status != TimeStatus::kNotATime) [[likely]] {
    return parsed;
  }
  return parse_yearless_time(value.text, now_, times_.zone());
}

std::optional<std::int64_t> Converter::convert_any_spelling(Type type, const Scalar& value) {
  switch (type) {
    case Type::kTimestamp: {
      const ParsedTime parsed = to_time(value);
      return parsed.ok() ? std::optional(parsed.time) : std::nullopt;
    }
    case Type::kBigint:
      return parse_whole_number(plain_number(value));
    case Type::kDouble: {
      const std::optional<double> number = parse_double(plain_number(value));
      return number ? std::optional(std::bit_cast<std::int64_t>(*number)) : std::nullopt;
    }
    default: {
      const std::string_view text = trimmed(value.text);
      if (text == "0" || text == "1") {
        return text[0] - '0';
      }
      return parse_boolean(text);
    }
  }
}

std::string Converter::describe_failure(Type type, const Scalar& value) const {
  if (type == Type::kTimestamp) {
    return describe_time_failure(value.text, to_time(value).status);
  }
  const bool may_be_decimal_comma =
      type == Type::kDouble && decimal_mark_ == '.' && value.text.find(',') != value.text.npos;
  return fmt::format("{} cannot be held in a {} without loss{}", quoted_excerpt(value.text),
                     name_of(type),
                     may_be_decimal_comma ? "; for decimal commas set decimal=," : "");
}

}  // namespace hermod::ingest
