#include "base/time_parser.h"

#include <chrono>
#include <cstdlib>

#include "base/conversion.h"
#include "base/decimal.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/time_format.h"
#include "base/time_scanner.h"

namespace hermod {
namespace {

/// Eight bytes that must look like a model, in which `0` is any digit.
class DigitWord {
 public:
  DigitWord(const char* text, const char* model, std::uint64_t digit_mask)
      : bytes_(load<std::uint64_t>(text) ^ load<std::uint64_t>(model)), digit_mask_(digit_mask) {}

  bool fits() const {
    const std::uint64_t above_nine = ((bytes_ + 0x7676767676767676) | bytes_) & 0x8080808080808080;
    return (above_nine | (bytes_ & ~digit_mask_)) == 0;
  }

  /// The two digits that start at a byte.
  int pair(int byte) const {
    return static_cast<int>(((bytes_ * 10 + (bytes_ >> 8)) >> (8 * byte)) & 0xff);
  }

 private:
  std::uint64_t bytes_;
  std::uint64_t digit_mask_;
};

/// The nanoseconds of up to nine digits, or a negative number.
std::int64_t nanoseconds_of(std::string_view digits) {
  static constexpr std::int64_t kWeights[] = {-1,     100'000'000, 10'000'000, 1'000'000, 100'000,
                                              10'000, 1'000,       100,        10,        1};
  if (digits.empty() || digits.size() > 9) {
    return -1;
  }
  std::int64_t value = 0;
  for (const char letter : digits) {
    const auto digit = static_cast<unsigned char>(letter - '0');
    if (digit > 9) {
      return -1;
    }
    value = value * 10 + digit;
  }
  return value * kWeights[digits.size()];
}

/// The usual `2026-03-01T12:00:00[.123456][Z]` in UTC, a word at a time. What this does not read
/// may still be a time.
std::optional<Timestamp> parse_usual(std::string_view text) {
  constexpr std::size_t kLength = 19;
  if (text.size() < kLength || (text[10] != 'T' && text[10] != ' ')) {
    return std::nullopt;
  }
  const DigitWord year_month(text.data(), "0000-00-", 0x00ffff00ffffffff);
  const DigitWord day(text.data() + 2, "00-00-00", 0xffff00ffff00ffff);
  const DigitWord clock(text.data() + 11, "00:00:00", 0xffff00ffff00ffff);
  if (!year_month.fits() || !day.fits() || !clock.fits()) {
    return std::nullopt;
  }
  const int year = year_month.pair(0) * 100 + year_month.pair(2);
  const auto date = std::chrono::year(year) / year_month.pair(5) / day.pair(6);
  if (year < 1678 || year > 2261 || !date.ok() || clock.pair(0) > 23 || clock.pair(3) > 59 ||
      clock.pair(6) > 59) {
    return std::nullopt;
  }

  text.remove_prefix(kLength);
  text.remove_suffix(text.ends_with('Z') ? 1 : 0);
  const std::int64_t fraction =
      text.empty() ? 0 : (text[0] == '.' ? nanoseconds_of(text.substr(1)) : -1);
  if (fraction < 0) {
    return std::nullopt;
  }
  const std::int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
  const int seconds = (clock.pair(0) * 60 + clock.pair(3)) * 60 + clock.pair(6);
  return days * kOneDay + seconds * kOneSecond + fraction;
}

/// Whatever may follow a date: nothing, or a time of day and perhaps a zone.
bool scan_after_date(TimeScanner& in) {
  const bool separated = in.take_any("Tt:,");
  const bool spaced = in.skip_spaces();
  if (in.at_end()) {
    return !separated;
  }
  if (!(separated || spaced) || !in.time_of_day()) {
    return false;
  }
  in.skip_spaces();
  if (const bool afternoon = in.take_word("PM"); afternoon || in.take_word("AM")) {
    if (in.civil.hour > 12) {
      return false;
    }
    in.civil.hour = in.civil.hour % 12 + (afternoon ? 12 : 0);
    in.skip_spaces();
  }
  if (in.at_end()) {
    return true;
  }
  if (!in.zone()) {
    return false;
  }
  // Go follows the offset with its name, and mail with its name in parentheses.
  if (in.skip_spaces()) {
    const bool opened = in.take('(');
    while (in.take_any("ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    }
    return !opened || in.take(')');
  }
  return true;
}

/// `2026-03-01` and `2026/3/1`.
bool scan_year_first(TimeScanner& in) {
  CivilTime& civil = in.civil;
  if (!in.number(4, 4, civil.year)) {
    return false;
  }
  const char separator = in.take('-') ? '-' : '/';
  return (separator == '-' || in.take('/')) && in.number(1, 2, civil.month) && in.take(separator) &&
         in.number(1, 2, civil.day) && scan_after_date(in);
}

/// ISO 8601's basic format, `20260301T120000Z`.
bool scan_compact(TimeScanner& in) {
  CivilTime& civil = in.civil;
  return in.number(4, 4, civil.year) && in.number(2, 2, civil.month) &&
         in.number(2, 2, civil.day) && in.take('T') && in.number(2, 2, civil.hour) &&
         in.number(2, 2, civil.minute) && (!in.at_digit() || in.number(2, 2, civil.second)) &&
         (!in.take_any(".,") || in.fraction()) && (in.at_end() || in.utc_or_offset());
}

void skip_weekday(TimeScanner& in) {
  if (in.weekday_name()) {
    in.take(',');
    in.skip_spaces();
  }
}

/// `01/Mar/2026:12:00:00 +0100` and `Sun, 01 Mar 2026 12:00:00 GMT`.
bool scan_day_first(TimeScanner& in) {
  skip_weekday(in);
  return in.number(1, 2, in.civil.day) && in.take_any("/- ") && in.month_name() &&
         in.take_any("/- ") && in.number(4, 4, in.civil.year) && scan_after_date(in);
}

bool scan_month_and_day(TimeScanner& in) {
  return in.month_name() && in.skip_spaces() && in.number(1, 2, in.civil.day);
}

/// `Sun Aug 31 00:29:15 +0000 2014`, perhaps with no zone, and `March 1, 2026 12:00`.
bool scan_month_first(TimeScanner& in) {
  skip_weekday(in);
  if (!scan_month_and_day(in)) {
    return false;
  }
  in.take(',');
  if (!in.skip_spaces()) {
    return false;
  }
  if (in.number(4, 4, in.civil.year)) {
    return scan_after_date(in);
  }
  return in.time_of_day() && in.skip_spaces() &&
         (in.at_digit() || (in.zone() && in.skip_spaces())) && in.number(4, 4, in.civil.year);
}

/// `03/04/2026`, `3.4.2026 12:00`.
bool is_ambiguous(std::string_view text) {
  TimeScanner in(text);
  int first = 0;
  int second = 0;
  int year = 0;
  return in.number(1, 2, first) && in.take_any("/.-") && in.number(1, 2, second) &&
         in.take_any("/.-") && in.number(4, 4, year) && scan_after_date(in) && in.at_end() &&
         std::min(first, second) >= 1 && std::min(first, second) <= 12 &&
         std::max(first, second) <= 31;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

[[gnu::noinline]] ParsedTime parse_any_spelling(std::string_view text, const TimeZone& zone) {
  text = trimmed(text);
  for (const auto scan : {scan_year_first, scan_day_first, scan_month_first, scan_compact}) {
    if (TimeScanner in(text); scan(in)) {
      return in.finish(zone);
    }
  }
  return {.status = is_ambiguous(text) ? TimeStatus::kAmbiguous : TimeStatus::kNotATime};
}

/// The power of ten that turns an epoch number into nanoseconds.
int epoch_exponent(std::int64_t number) {
  const auto below = [number](std::int64_t limit) { return -limit < number && number < limit; };
  if (below(100'000'000'000)) {
    return 9;
  }
  if (below(100'000'000'000'000)) {
    return 6;
  }
  return below(100'000'000'000'000'000) ? 3 : 0;
}

ParsedTime in_range(std::optional<Timestamp> time, Timestamp nearest) {
  return {time.value_or(nearest), time ? TimeStatus::kOk : TimeStatus::kOutOfRange};
}

}  // namespace

ParsedTime parse_time(std::string_view text, const TimeZone& zone) {
  if (zone.is_utc() || text.ends_with('Z')) {
    if (const std::optional<Timestamp> time = parse_usual(text)) {
      return {*time, TimeStatus::kOk};
    }
  }
  return parse_any_spelling(text, zone);
}

ParsedTime parse_time_as(std::string_view text, std::string_view format, const TimeZone& zone) {
  TimeScanner in(trimmed(text));
  return scan_by_format(format, in) ? in.finish(zone) : ParsedTime();
}

ParsedTime parse_yearless_time(std::string_view text, Timestamp now, const TimeZone& zone) {
  TimeScanner in(trimmed(text));
  if (!scan_month_and_day(in) || !in.skip_spaces() || !in.time_of_day()) {
    return {};
  }
  return in.finish_in_recent_year(now, zone);
}

ParsedTime time_of_epoch(std::int64_t number) {
  static constexpr std::int64_t kUnits[] = {1, kOneMicrosecond, kOneMillisecond, kOneSecond};
  return in_range(checked_timestamp(WideTime{number} * kUnits[epoch_exponent(number) / 3]),
                  number < 0 ? kEarliestTime : kLatestTime);
}

ParsedTime parse_epoch(std::string_view number) {
  const std::optional<Decimal> decimal = Decimal::parse_json(trimmed(number));
  if (!decimal) {
    return {};
  }
  const std::optional<std::int64_t> whole = decimal->truncated(0);
  return in_range(whole ? decimal->truncated(epoch_exponent(*whole)) : std::nullopt,
                  trimmed(number).starts_with('-') ? kEarliestTime : kLatestTime);
}

std::string describe_time_failure(std::string_view text, TimeStatus status) {
  const std::string quoted = quoted_excerpt(text);
  if (status == TimeStatus::kAmbiguous) {
    return quoted + " does not say which is the day and which the month; give a time_format such " +
           "as '%d/%m/%Y', or write it as 2026-03-01";
  }
  if (status == TimeStatus::kOutOfRange) {
    return quoted + " is outside the range of times, 1677-09-22 to 2262-04-11";
  }
  return quoted + " is not a time; write it as 2026-03-01T12:00:00Z, or give a time_format";
}

TimeParser::TimeParser(std::string format, TimeZone zone)
    : format_(std::move(format)), zone_(std::move(zone)) {
  check_time_format(format_);
}

ParsedTime TimeParser::parse_date(std::string_view text) const {
  if (TimeScanner in(has_format() ? trimmed(text) : text);
      has_format() && scan_by_format(format_, in)) {
    const ParsedTime parsed = in.civil.year == kYearOfYearlessFormat && !names_year(format_)
                                  ? in.finish_in_recent_year(current_time(), zone_)
                                  : in.finish(zone_);
    if (parsed.status != TimeStatus::kNotATime) {
      return parsed;
    }
  }
  const ParsedTime parsed = parse_time(text, zone_);
  // Asking for a format would not help.
  return has_format() && parsed.status == TimeStatus::kAmbiguous ? ParsedTime() : parsed;
}

ParsedTime TimeParser::parse(std::string_view text) const {
  const ParsedTime parsed = parse_date(text);
  if (parsed.status != TimeStatus::kNotATime) {
    return parsed;
  }
  const ParsedTime epoch = parse_epoch(text);
  return has_format() && epoch.time < kSmallestLikelyEpoch * kOneSecond ? ParsedTime() : epoch;
}

}  // namespace hermod
