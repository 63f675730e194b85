#include "ingest/format/json_shape.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "ingest/format/byte_masks.h"
#include "ingest/row/short_numbers.h"

namespace hermod::ingest {
namespace {

using Kind = Scalar::Kind;

/// Fewer lines than this do not repay learning their shape.
constexpr std::uint64_t kWorthwhileLines = 3;
constexpr std::uint32_t kLongestPause = 256;

// Each of these may read a little past `end`, and returns null rather than a place beyond it.

const char* skip_text(const char* at, const char* end, std::string_view expected) {
  if (std::cmp_less(end - at, expected.size())) {
    return nullptr;
  }
  if (expected.size() > SixteenBytes::kSize) {
    return std::string_view(at, expected.size()) == expected ? at + expected.size() : nullptr;
  }
  const std::uint64_t same = SixteenBytes(at).same_as(SixteenBytes(expected.data()));
  return std::cmp_less(std::countr_one(same), expected.size()) ? nullptr : at + expected.size();
}

/// The closing quote of a string that has no escapes.
const char* end_of_plain_string(const char* at, const char* end) {
  for (; at < end; at += SixteenBytes::kSize) {
    const SixteenBytes bytes(at);
    if (const std::uint64_t stops = bytes.equal_to('"') | bytes.equal_to('\\') | bytes.below(' ')) {
      at += std::countr_zero(stops);
      return at < end && *at == '"' ? at : nullptr;
    }
  }
  return nullptr;
}

/// At least one.
const char* skip_digits(const char* at, const char* end) {
  const char* const first = at;
  std::size_t count = kWordDigits;
  for (; count == kWordDigits && at < end; at += count) {
    count = count_word_digits(at);
  }
  return at > first && at < end ? at : nullptr;
}

const char* end_of_number(const char* at, const char* end) {
  const char* const digits = at + (*at == '-' ? 1 : 0);
  at = skip_digits(digits, end);
  if (at == nullptr || (*digits == '0' && at - digits > 1)) {
    return nullptr;
  }
  return *at == '.' ? skip_digits(at + 1, end) : at;
}

const char* read_word(const char* at, const char* end, Scalar& value) {
  const std::string_view rest(at, end);
  if (rest.starts_with("null")) {
    value = {};
    return at + std::string_view("null").size();
  }
  for (const std::string_view word : {"true", "false"}) {
    if (rest.starts_with(word)) {
      value = {Kind::kBoolean, rest.substr(0, word.size())};
      return at + word.size();
    }
  }
  return nullptr;
}

const char* read_value(const char* at, const char* end, Scalar& value) {
  if (*at == '"') {
    const char* const quote = end_of_plain_string(at + 1, end);
    if (quote == nullptr) {
      return nullptr;
    }
    value = Scalar::string({at + 1, quote});
    return quote + 1;
  }
  if (const char* after = end_of_number(at, end)) {
    value = {Kind::kNumber, {at, after}};
    return after;
  }
  return read_word(at, end, value);
}

}  // namespace

JsonShape::Lines JsonShape::read_after(const Record& line) {
  if (lines_to_wait_ > 0) {
    --lines_to_wait_;
    return {};
  }
  learn(line.text);
  const Lines lines = between_.empty() ? Lines() : read_lines(line);
  pause_ = lines.count >= kWorthwhileLines ? 0 : std::min(2 * pause_ + 1, kLongestPause);
  lines_to_wait_ = pause_ / 2;
  return lines;
}

void JsonShape::learn(std::string_view line) {
  const std::string_view after(line.end(), input_.end());
  const std::string_view line_end = after.substr(0, after.starts_with('\r') ? 2 : 1);
  if (!line_end.ends_with('\n')) {
    return;
  }
  std::vector<Field*> fields;
  std::vector<std::string_view> between;
  const char* at = line.begin();
  // A null has no text, so it stays a part of what lies between the values.
  for (const auto& [field, value] : rows_.plain_row()) {
    if (value.is_null()) {
      continue;
    }
    if (std::less()(value.text.begin(), at) || std::less()(line.end(), value.text.end())) {
      return;
    }
    const int quote = value.kind == Kind::kString ? 1 : 0;
    fields.push_back(field);
    between.emplace_back(at, value.text.begin() - quote);
    at = value.text.end() + quote;
  }
  if (!fields.empty()) {
    between.emplace_back(at, line.end());
    between_ = std::move(between);
    line_end_ = line_end;
    run_.set_fields(fields);
  }
}

const char* JsonShape::read_line(const char* at, Scalar* values) const {
  const char* const end = input_.end();
  for (const std::string_view before : std::span(between_).first(between_.size() - 1)) {
    at = skip_text(at, end, before);
    at = at == nullptr ? nullptr : read_value(at, end, *values++);
    if (at == nullptr) {
      return nullptr;
    }
  }
  return skip_text(at, end, between_.back());
}

JsonShape::Lines JsonShape::read_lines(const Record& line) {
  const char* at = line.text.end();
  std::uint64_t count = 0;
  while (const char* begin = skip_text(at, input_.end(), line_end_)) {
    const char* const end = read_line(begin, run_.next_row());
    if (end == nullptr) {
      break;
    }
    run_.add({{begin, end}, line.line + ++count});
    at = end;
  }
  run_.flush();
  return {.bytes = static_cast<std::size_t>(at - line.text.end()), .count = count};
}

}  // namespace hermod::ingest
