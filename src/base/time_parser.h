#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.h"
#include "base/time_zone.h"

namespace hermod {

/// A smaller number, read as seconds, is before March 1973.
inline constexpr std::int64_t kSmallestLikelyEpoch = 100'000'000;

enum class TimeStatus : std::uint8_t {
  kOk,
  kNotATime,
  /// Like `03/04/2026`: only a format can tell the day from the month.
  kAmbiguous,
  /// A real time that a Timestamp cannot hold. The nearest that it can comes with it.
  kOutOfRange,
};

struct ParsedTime {
  Timestamp time = 0;
  TimeStatus status = TimeStatus::kNotATime;

  bool ok() const { return status == TimeStatus::kOk; }
};

/// A time written as a date, with spaces around it ignored. A number is not one, so this also
/// tells whether a string looks like a time. `zone` is for text that names none.
///
///   2026-03-01T12:00:00.25+01:00   with T or a space, a point or a comma, Z, UTC, +01 or +0100
///   2026-03-01, 2026/03/01 12:00   20260301T120000Z
///   01/Mar/2026:12:00:00 +0100     Sun, 01 Mar 2026 12:00:00 GMT
///   Sun Aug 31 00:29:15 +0000 2014
ParsedTime parse_time(std::string_view text, const TimeZone& zone = {});

/// By a strptime format, in which `%f` is a fraction of a second and `%s` is epoch seconds.
ParsedTime parse_time_as(std::string_view text, std::string_view format, const TimeZone& zone = {});

/// Syslog's `Mar  1 12:00:00`, in the latest year that does not put it over a week after `now`.
ParsedTime parse_yearless_time(std::string_view text, Timestamp now, const TimeZone& zone = {});

/// Seconds since 1970 if the magnitude is below 1e11, else milliseconds below 1e14, microseconds
/// below 1e17, or nanoseconds.
ParsedTime time_of_epoch(std::int64_t number);
/// The same for a number as JSON writes it. The fraction is read as digits, never as a double.
ParsedTime parse_epoch(std::string_view number);

/// A sentence that says why `text` was refused, and the cure. The status is not kOk.
std::string describe_time_failure(std::string_view text, TimeStatus status);

/// Reads a field that is known to hold times, under the options `time_format` and `timezone`.
/// Any thread may call.
class TimeParser {
 public:
  TimeParser() = default;
  /// An empty format is none. Throws kInvalidValue for a format with an unknown `%` field.
  TimeParser(std::string format, TimeZone zone);

  const TimeZone& zone() const { return zone_; }
  bool has_format() const { return !format_.empty(); }

  /// By the format if there is one and it fits, else as parse_time(). No epoch numbers.
  ParsedTime parse_date(std::string_view text) const;
  /// As parse_date(), else as parse_epoch(). With a format, a small number is no time: it is a
  /// duration, or a date such as `20260231` that the format has refused.
  ParsedTime parse(std::string_view text) const;

 private:
  std::string format_;
  TimeZone zone_;
};

}  // namespace hermod
