#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "base/time_zone.h"

namespace hermod {

enum class TimeUnit : std::uint8_t {
  kNanosecond,
  kMicrosecond,
  kMillisecond,
  kSecond,
  kMinute,
  kHour,
  kDay,
  kWeek,  ///< From Monday.
  kMonth,
  kQuarter,
  kYear,
  kDecade,
  kCentury,
};

/// `hour`, `HOURS`, `h`, `ms` and the like.
std::optional<TimeUnit> time_unit_named(std::string_view name);

/// A length of time in the three measures that do not convert into each other everywhere.
struct Interval {
  std::int64_t months = 0;
  std::int64_t days = 0;
  std::int64_t nanoseconds = 0;

  static Interval of(TimeUnit unit);
  /// `5 minutes`, `1 day 2 hours`, `1.5h`, `-200ms` or `01:30:00`.
  static std::optional<Interval> parse(std::string_view text);

  /// Nothing if a measure overflows.
  std::optional<Interval> times(std::int64_t factor) const;
  std::optional<Interval> plus(const Interval& other) const;
  /// In nanoseconds, with days of 24 hours. Nothing if there are months, or too many days.
  std::optional<std::int64_t> fixed_length() const;
  /// In a form that parse() reads.
  std::string to_string() const;

  bool operator==(const Interval&) const = default;
};

/// The fixed length, in nanoseconds, of an interval as Interval::parse() reads it.
std::optional<std::int64_t> parse_duration(std::string_view text);

/// In UTC. A month after 31 January is the end of February. Nothing if it is out of range.
std::optional<Timestamp> add_interval(Timestamp time, const Interval& interval);

/// The start of the unit that holds `time` on the zone's clocks, or the earliest Timestamp if it
/// starts before that. An hour that the clocks repeat is two hours.
Timestamp truncate_time(Timestamp time, TimeUnit unit, const TimeZone& zone = {});

/// The same for buckets of any positive width that is either fixed or whole months. They are
/// counted from Monday 2000-01-03, or from January 2000.
Timestamp bucket_time(Timestamp time, const Interval& width, const TimeZone& zone = {});

}  // namespace hermod
