#include "base/time_scanner.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

namespace hermod {

bool TimeScanner::take_any(std::string_view choices) {
  if (at_end() || std::find(choices.begin(), choices.end(), rest_[0]) == choices.end()) {
    return false;
  }
  rest_.remove_prefix(1);
  return true;
}

bool TimeScanner::take_word(std::string_view word) {
  const auto same_letter = [](char left, char right) {
    return absl::ascii_tolower(left) == absl::ascii_tolower(right);
  };
  if (rest_.size() < word.size() ||
      !std::equal(word.begin(), word.end(), rest_.begin(), same_letter)) {
    return false;
  }
  rest_.remove_prefix(word.size());
  return true;
}

bool TimeScanner::skip_spaces() {
  const std::size_t before = rest_.size();
  while (!at_end() && absl::ascii_isspace(rest_[0])) {
    rest_.remove_prefix(1);
  }
  return rest_.size() != before;
}

bool TimeScanner::number(int min_digits, int max_digits, int& value) {
  const std::string_view start = rest_;
  int digits = 0;
  int read = 0;
  for (; digits < max_digits && at_digit(); ++digits) {
    read = read * 10 + (rest_[0] - '0');
    rest_.remove_prefix(1);
  }
  if (digits < min_digits) {
    rest_ = start;
    return false;
  }
  value = read;
  return true;
}

bool TimeScanner::fraction() {
  if (!at_digit()) {
    return false;
  }
  civil.nanosecond = 0;
  for (int weight = kOneSecond / 10; at_digit(); weight /= 10) {
    civil.nanosecond += weight * (rest_[0] - '0');
    rest_.remove_prefix(1);
  }
  return true;
}

std::optional<int> TimeScanner::one_of(std::span<const std::string_view> names) {
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (take_word(names[index].substr(0, 3))) {
      take_word(names[index].substr(3));
      return static_cast<int>(index);
    }
  }
  return std::nullopt;
}

bool TimeScanner::month_name() {
  const std::optional<int> index = one_of(kMonthNames);
  civil.month = index ? *index + 1 : civil.month;
  return index.has_value();
}

bool TimeScanner::weekday_name() {
  return one_of(kWeekdayNames).has_value();
}

bool TimeScanner::time_of_day() {
  if (!number(1, 2, civil.hour) || !take(':') || !number(2, 2, civil.minute)) {
    return false;
  }
  if (!take(':')) {
    return true;
  }
  return number(2, 2, civil.second) && (!take_any(".,") || fraction());
}

bool TimeScanner::signed_offset() {
  const bool behind = take('-');
  int hours = 0;
  int minutes = 0;
  if ((!behind && !take('+')) || !number(1, 2, hours)) {
    return false;
  }
  if ((take(':') || at_digit()) && !number(2, 2, minutes)) {
    return false;
  }
  offset = (hours * 60 + minutes) * (behind ? -60 : 60);
  return hours < 24 && minutes < 60;
}

bool TimeScanner::utc_or_offset() {
  if (!take_word("Z") && !take_word("UTC") && !take_word("GMT") && !take_word("UT")) {
    return signed_offset();
  }
  offset = 0;
  return !(rest_.starts_with('+') || rest_.starts_with('-')) || signed_offset();
}

bool TimeScanner::zone() {
  const std::size_t letters = std::ranges::find_if_not(rest_, absl::ascii_isalpha) - rest_.begin();
  if (letters == 0 || TimeScanner(rest_).utc_or_offset()) {
    return utc_or_offset();
  }
  abbreviation_ = rest_.substr(0, letters);
  rest_.remove_prefix(letters);
  return true;
}

std::optional<int> TimeScanner::offset_of_abbreviation(const CivilTime& local,
                                                       const TimeZone& zone) const {
  if (const std::optional<int> own = zone.offset_called(abbreviation_, local)) {
    return own;
  }
  struct NamedOffset {
    std::string_view name;
    int hours;
  };
  static constexpr NamedOffset kZones[] = {{"EST", -5}, {"EDT", -4}, {"CST", -6}, {"CDT", -5},
                                           {"MST", -7}, {"MDT", -6}, {"PST", -8}, {"PDT", -7}};
  for (const NamedOffset& known : kZones) {
    if (TimeScanner in(abbreviation_); in.take_word(known.name) && in.at_end()) {
      return known.hours * 3600;
    }
  }
  return std::nullopt;
}

bool TimeScanner::epoch_seconds() {
  std::int64_t seconds = 0;
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), seconds);
  const std::optional<Timestamp> time = checked_timestamp(WideTime{seconds} * kOneSecond);
  if (error != std::errc() || !time) {
    return false;
  }
  rest_.remove_prefix(end - rest_.data());
  civil = civil_of(*time);
  offset = 0;
  return true;
}

ParsedTime TimeScanner::finish(const TimeZone& default_zone) const {
  // A leap second and 24:00 both mean the start of what follows.
  CivilTime plain = civil;
  std::int64_t carried = 0;
  if (plain.second == 60) {
    plain.second = 59;
    carried = kOneSecond;
  } else if (plain.hour == 24 && plain.minute + plain.second + plain.nanosecond == 0) {
    plain.hour = 23;
    carried = kOneHour;
  }
  if (!at_end() || !is_valid(plain)) {
    return {};
  }
  const std::optional<int> named =
      abbreviation_.empty() ? offset : offset_of_abbreviation(plain, default_zone);
  if (!named && !abbreviation_.empty()) {
    return {};
  }
  std::optional<Timestamp> time =
      named ? timestamp_of(plain, *named) : default_zone.timestamp_of(plain);
  if (time) {
    time = checked_timestamp(WideTime{*time} + carried);
  }
  if (!time) {
    return {civil.year < 1970 ? kEarliestTime : kLatestTime, TimeStatus::kOutOfRange};
  }
  return {*time, TimeStatus::kOk};
}

ParsedTime TimeScanner::finish_in_recent_year(Timestamp now, const TimeZone& default_zone) {
  constexpr int kLongestWaitForLeapDay = 8;
  const int next_year = civil_of(now).year + 1;
  for (civil.year = next_year; civil.year >= next_year - kLongestWaitForLeapDay; --civil.year) {
    const ParsedTime parsed = finish(default_zone);
    if (parsed.ok() && parsed.time <= WideTime{now} + kOneWeek) {
      return parsed;
    }
  }
  return {};
}

}  // namespace hermod
