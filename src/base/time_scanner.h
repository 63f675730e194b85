#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "base/time_parser.h"

namespace hermod {

inline constexpr std::array<std::string_view, 12> kMonthNames = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
inline constexpr std::array<std::string_view, 7> kWeekdayNames = {
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};

/// Reads the pieces of a written time, for the parsers of times. Each reader returns whether its
/// piece was there; after a failed one that reads several pieces, the scanner is of no more use.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  bool at_digit() const { return !at_end() && rest_[0] >= '0' && rest_[0] <= '9'; }

  bool take(char wanted) { return take_any({&wanted, 1}); }
  bool take_any(std::string_view choices);
  /// In any case.
  bool take_word(std::string_view word);
  /// Returns whether there were any.
  bool skip_spaces();

  /// At most nine digits.
  bool number(int min_digits, int max_digits, int& value);
  /// Digits past the ninth are dropped.
  bool fraction();
  bool month_name();
  bool weekday_name();
  /// `12:00`, `12:00:00` or `12:00:00.25`.
  bool time_of_day();
  /// `Z`, `UTC`, `GMT+1`, `+01`, `+0100` or `+01:00`.
  bool utc_or_offset();
  /// Also an abbreviation such as `CET`. finish() knows those of its zone, and those of RFC 2822.
  bool zone();
  bool epoch_seconds();

  /// What was read, which must be the whole text.
  ParsedTime finish(const TimeZone& default_zone) const;
  /// The same in the latest year that does not put it over a week after `now`.
  ParsedTime finish_in_recent_year(Timestamp now, const TimeZone& default_zone);

  CivilTime civil;
  /// In seconds, if the text names its zone.
  std::optional<int> offset;

 private:
  /// The position of the name, or of its first three letters.
  std::optional<int> one_of(std::span<const std::string_view> names);
  bool signed_offset();
  std::optional<int> offset_of_abbreviation(const CivilTime& local, const TimeZone& zone) const;

  std::string_view rest_;
  std::string_view abbreviation_;
};

}  // namespace hermod
