#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace hermod {

/// Nanoseconds since 1970 in UTC, without leap seconds: from 1677-09-21 to 2262-04-11.
using Timestamp = std::int64_t;
inline constexpr Timestamp kEarliestTime = INT64_MIN;
inline constexpr Timestamp kLatestTime = INT64_MAX;

// Lengths of time, in nanoseconds.
inline constexpr std::int64_t kOneMicrosecond = 1'000;
inline constexpr std::int64_t kOneMillisecond = 1'000'000;
inline constexpr std::int64_t kOneSecond = 1'000'000'000;
inline constexpr std::int64_t kOneMinute = 60 * kOneSecond;
inline constexpr std::int64_t kOneHour = 60 * kOneMinute;
inline constexpr std::int64_t kOneDay = 24 * kOneHour;
inline constexpr std::int64_t kOneWeek = 7 * kOneDay;

/// For sums of times that may pass the ends of a Timestamp's range.
__extension__ using WideTime = __int128;

constexpr std::optional<Timestamp> checked_timestamp(WideTime time) {
  const auto narrow = static_cast<Timestamp>(time);
  return narrow == time ? std::optional(narrow) : std::nullopt;
}

/// The wall clock.
Timestamp current_time();

/// Division that rounds down, also before 1970. The divisor is positive.
constexpr std::int64_t floor_div(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

constexpr std::int64_t floor_mod(std::int64_t value, std::int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

/// What a calendar and a clock show.
struct CivilTime {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int nanosecond = 0;

  bool operator==(const CivilTime&) const = default;
};

int days_in_month(int year, int month);
/// Whether such a day and such a time of day exist.
bool is_valid(const CivilTime& civil);
CivilTime civil_of(Timestamp time);
/// Reads a valid civil time on a clock that is `utc_offset` seconds ahead of UTC. Nothing if a
/// Timestamp cannot hold it.
std::optional<Timestamp> timestamp_of(const CivilTime& civil, int utc_offset = 0);

inline constexpr std::size_t kMaxTimeChars = 30;

/// Writes RFC 3339 with no trailing zeros in the fraction, such as `2026-03-01T12:00:00.25Z`, and
/// returns its end. `out` has room for kMaxTimeChars.
char* write_time(Timestamp time, char* out);
std::string format_time(Timestamp time);

}  // namespace hermod
