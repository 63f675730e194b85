#include "ingest/row/profile.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "base/letter_case.h"
#include "ingest/format/lines.h"

namespace hermod::ingest {
namespace {

// Averages over a field's values.
constexpr std::uint64_t kProseSpaces = 3;
constexpr std::uint64_t kProseBytes = 24;
constexpr std::uint64_t kLongestLabelBytes = 256;

bool is_prose_name(std::string_view name) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"message", "msg", "log", "text", "body", "content", "description", "summary", "comment",
       "exception", "stack", "stacktrace", "stack_trace"});
  const std::string last_part = folded(name.substr(name.rfind('.') + 1));
  return std::find(kNames.begin(), kNames.end(), last_part) != kNames.end();
}

bool starts_with_year(std::string_view text) {
  const std::size_t digits = text.find_first_not_of("0123456789");
  return digits == 4 && (text[digits] == '-' || text[digits] == '/');
}

bool is_ip_address(std::string_view text) {
  in_addr address{};
  return inet_pton(AF_INET, std::string(trimmed(text)).c_str(), &address) == 1;
}

}  // namespace

void Profile::observe(const Scalar& value, Converter& converter) {
  if (value.kind == Scalar::Kind::kCell && trimmed_end(value.text).empty()) {
    return;
  }
  ++values_;
  strings_ += value.kind == Scalar::Kind::kString ? 1 : 0;
  bytes_ += value.text.size();
  spaces_ += std::count(value.text.begin(), value.text.end(), ' ');

  const std::string_view text = converter.plain_number(value);
  const std::optional<double> number = parse_double(text);
  const bool is_whole = parse_whole_number(text).has_value();
  if (!number && !is_whole) {
    booleans_ += parse_boolean(text) ? 1 : 0;
    observe_time(value, converter);
    return;
  }
  // Beside decimal commas, 192.168.100.101 is also a number.
  addresses_ += addresses_ + 1 == values_ && is_ip_address(value.text) ? 1 : 0;
  doubles_ += number ? 1 : 0;
  whole_numbers_ += is_whole ? 1 : 0;
  integers_ += parse_bigint(text) ? 1 : 0;
  const bool is_likely_time =
      !number || *number >= kSmallestLikelyEpoch || converter.has_time_format();
  times_ += is_likely_time && converter.to_time(value).ok() ? 1 : 0;
}

void Profile::observe_time(const Scalar& value, const Converter& converter) {
  const ParsedTime parsed = converter.to_time(value);
  ambiguous_dates_ += parsed.status == TimeStatus::kAmbiguous ? 1 : 0;
  if (!parsed.ok()) {
    if (first_word_.empty() && value.text.find_first_not_of("0123456789") != std::string::npos) {
      first_word_ = quoted_excerpt(value.text);
    }
    return;
  }
  ++times_;
  // A string that spells a time in words, such as a mail's header, keeps its spelling.
  const bool is_evident = value.kind != Scalar::Kind::kString || converter.has_time_format() ||
                          starts_with_year(trimmed(value.text));
  evident_times_ += is_evident ? 1 : 0;
}

std::string_view Profile::misfit() const {
  const bool has_majority =
      (doubles_ * 2 > values_ && strings_ < values_) || evident_times_ * 2 > values_;
  return has_majority ? first_word_ : std::string_view();
}

bool Profile::looks_like_prose() const {
  return (spaces_ >= kProseSpaces * values_ && bytes_ >= kProseBytes * values_ &&
          times_ < values_) ||
         bytes_ > kLongestLabelBytes * values_;
}

Type Profile::type_for(std::string_view name) const {
  // Digits that are always quoted are an id or a code, by their writer's choice.
  if (strings_ < values_ && addresses_ < values_) {
    if (booleans_ == values_) {
      return Type::kBoolean;
    }
    if (integers_ == values_ || (whole_numbers_ == values_ && doubles_ < values_)) {
      return Type::kBigint;
    }
    if (doubles_ == values_) {
      return Type::kDouble;
    }
  }
  if (is_prose_name(name)) {
    return Type::kText;
  }
  if (evident_times_ == values_) {
    return Type::kTimestamp;
  }
  return looks_like_prose() ? Type::kText : Type::kVarchar;
}

}  // namespace hermod::ingest
