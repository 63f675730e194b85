#pragma once

#include <string>
#include <string_view>

#include "base/time.h"
#include "base/time_zone.h"

namespace hermod {

class TimeScanner;

// The formats of strftime and strptime, with DuckDB's fields: %f is microseconds, %g milliseconds
// and %n nanoseconds, and a minus, as in %-d, drops the padding.

/// Throws kInvalidValue for an unknown `%` field.
void check_time_format(std::string_view format);
bool names_year(std::string_view format);

/// The format must have been checked.
void append_time_as(Timestamp time, std::string_view format, const TimeZone& zone,
                    std::string& out);

inline constexpr int kYearOfYearlessFormat = 1900;

bool scan_by_format(std::string_view format, TimeScanner& in);

/// The numbers of a day that a calendar does not show.
struct DayNumbers {
  explicit DayNumbers(const CivilTime& civil);

  int weekday;      ///< 0 for Sunday.
  int day_of_year;  ///< From 1.
  int iso_week;
  int iso_year;
};

}  // namespace hermod
