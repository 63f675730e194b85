#include "base/time_unit.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/decimal.h"
#include "base/time_scanner.h"

namespace hermod {
namespace {

struct UnitDefinition {
  Interval length;
  /// The first also has a plural.
  std::array<std::string_view, 4> names;
};

/// In the order of TimeUnit.
constexpr UnitDefinition kUnits[] = {
    {{.nanoseconds = 1}, {"nanosecond", "ns"}},
    {{.nanoseconds = kOneMicrosecond}, {"microsecond", "us", "usec", "usecs"}},
    {{.nanoseconds = kOneMillisecond}, {"millisecond", "ms", "msec", "msecs"}},
    {{.nanoseconds = kOneSecond}, {"second", "s", "sec", "secs"}},
    {{.nanoseconds = kOneMinute}, {"minute", "m", "min", "mins"}},
    {{.nanoseconds = kOneHour}, {"hour", "h", "hr", "hrs"}},
    {{.days = 1}, {"day", "d", "dayofmonth"}},
    {{.days = 7}, {"week", "w", "weekofyear"}},
    {{.months = 1}, {"month", "mon", "mons"}},
    {{.months = 3}, {"quarter"}},
    {{.months = 12}, {"year", "y", "yr", "yrs"}},
    {{.months = 120}, {"decade"}},
    {{.months = 1200}, {"century", "centuries"}},
};

std::string_view take_while(std::string_view& text, std::string_view letters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

/// A fraction of a unit goes to the smaller measures, with 30 days to a month as in DuckDB.
std::optional<Interval> amount_of_unit(std::string_view number, TimeUnit unit) {
  const std::optional<Decimal> amount = Decimal::parse(number);
  const std::optional<std::int64_t> whole = amount ? amount->truncated(0) : std::nullopt;
  const Interval length = Interval::of(unit);
  const std::optional<Interval> wholes = whole ? length.times(*whole) : std::nullopt;
  if (!wholes || amount->is_whole()) {
    return wholes;
  }
  constexpr std::int64_t kBillion = 1'000'000'000;
  const std::int64_t billionths = *Decimal::parse(number.substr(number.find('.')))->truncated(9) *
                                  (number.starts_with('-') ? -1 : 1);
  const std::int64_t months = length.months * billionths;
  const std::int64_t days = length.days * billionths + months % kBillion * 30;
  const auto nanoseconds = static_cast<std::int64_t>(
      (WideTime{length.nanoseconds} * billionths + WideTime{days % kBillion} * kOneDay) / kBillion);
  return wholes->plus({months / kBillion, days / kBillion, nanoseconds});
}

/// `01:30` or `-01:30:00.5`.
std::optional<Interval> clock_interval(std::string_view text) {
  TimeScanner in(text);
  const bool negative = in.take('-');
  if (!in.time_of_day() || !in.at_end()) {
    return std::nullopt;
  }
  const std::int64_t length = in.civil.hour * kOneHour + in.civil.minute * kOneMinute +
                              in.civil.second * kOneSecond + in.civil.nanosecond;
  return Interval{.nanoseconds = negative ? -length : length};
}

std::optional<Interval> take_interval_part(std::string_view& text) {
  const std::string_view number = take_while(text, "+-0123456789.:");
  take_while(text, " ");
  if (number.find(':') != std::string_view::npos) {
    return clock_interval(number);
  }
  const std::string_view word = text.substr(0, text.find_first_of("+-0123456789., "));
  text.remove_prefix(word.size());
  take_while(text, ", ");
  const std::optional<TimeUnit> unit = time_unit_named(word);
  return unit ? amount_of_unit(number, *unit) : std::nullopt;
}

/// The start of the bucket, among those of a fixed width of which one starts at `origin`.
Timestamp floor_to_width(Timestamp time, std::int64_t width, std::int64_t origin) {
  const std::int64_t into = floor_mod(floor_mod(time, width) - floor_mod(origin, width), width);
  return checked_timestamp(WideTime{time} - into).value_or(kEarliestTime);
}

Timestamp floor_to_months(Timestamp time, std::int64_t months, const TimeZone& zone) {
  const CivilTime local = zone.civil_of(time);
  const std::int64_t since_2000 = (local.year - 2000) * 12 + local.month - 1;
  const std::int64_t first = since_2000 - floor_mod(since_2000, months);
  if (first < -2000 * 12) {
    return kEarliestTime;
  }
  const CivilTime start{.year = static_cast<int>(2000 + floor_div(first, 12)),
                        .month = static_cast<int>(floor_mod(first, 12) + 1)};
  return zone.timestamp_of(start).value_or(kEarliestTime);
}

constexpr CivilTime kFirstMonday{.year = 2000, .month = 1, .day = 3};

Timestamp floor_to_days(Timestamp time, std::int64_t width, const TimeZone& zone) {
  const std::optional<Timestamp> local =
      checked_timestamp(WideTime{time} + zone.offset_at(time) * kOneSecond);
  const Timestamp start = floor_to_width(local.value_or(time), width, *timestamp_of(kFirstMonday));
  return zone.is_utc() ? start : zone.timestamp_of(civil_of(start)).value_or(kEarliestTime);
}

}  // namespace

std::optional<TimeUnit> time_unit_named(std::string_view name) {
  const std::string lower = absl::AsciiStrToLower({name.data(), name.size()});
  for (std::size_t unit = 0; unit < std::size(kUnits) && !lower.empty(); ++unit) {
    const auto& names = kUnits[unit].names;
    if (std::find(names.begin(), names.end(), lower) != names.end() ||
        (lower.ends_with('s') && std::string_view(lower).substr(0, lower.size() - 1) == names[0])) {
      return static_cast<TimeUnit>(unit);
    }
  }
  return std::nullopt;
}

Interval Interval::of(TimeUnit unit) {
  return kUnits[static_cast<std::size_t>(unit)].length;
}

std::optional<Interval> Interval::parse(std::string_view text) {
  take_while(text, " ");
  std::optional<Interval> sum = text.empty() ? std::nullopt : std::optional(Interval());
  while (sum && !text.empty()) {
    const std::optional<Interval> part = take_interval_part(text);
    sum = part ? sum->plus(*part) : std::nullopt;
  }
  return sum;
}

std::optional<Interval> Interval::times(std::int64_t factor) const {
  Interval product;
  const bool overflowed = __builtin_mul_overflow(months, factor, &product.months) ||
                          __builtin_mul_overflow(days, factor, &product.days) ||
                          __builtin_mul_overflow(nanoseconds, factor, &product.nanoseconds);
  return overflowed ? std::nullopt : std::optional(product);
}

std::optional<Interval> Interval::plus(const Interval& other) const {
  Interval sum;
  const bool overflowed = __builtin_add_overflow(months, other.months, &sum.months) ||
                          __builtin_add_overflow(days, other.days, &sum.days) ||
                          __builtin_add_overflow(nanoseconds, other.nanoseconds, &sum.nanoseconds);
  return overflowed ? std::nullopt : std::optional(sum);
}

std::optional<std::int64_t> Interval::fixed_length() const {
  return months != 0 ? std::nullopt : checked_timestamp(WideTime{days} * kOneDay + nanoseconds);
}

std::string Interval::to_string() const {
  std::string text;
  const auto append = [&text](std::int64_t count, std::string_view unit) {
    text += fmt::format("{}{} {}{}", text.empty() ? "" : " ", count, unit, count == 1 ? "" : "s");
  };
  if (months != 0) {
    append(months, "month");
  }
  if (days != 0) {
    append(days, "day");
  }
  if (nanoseconds != 0 || text.empty()) {
    auto unit = static_cast<std::size_t>(TimeUnit::kHour);
    while (nanoseconds % kUnits[unit].length.nanoseconds != 0) {
      --unit;
    }
    append(nanoseconds / kUnits[unit].length.nanoseconds, kUnits[unit].names[0]);
  }
  return text;
}

std::optional<std::int64_t> parse_duration(std::string_view text) {
  const std::optional<Interval> interval = Interval::parse(text);
  return interval ? interval->fixed_length() : std::nullopt;
}

std::optional<Timestamp> add_interval(Timestamp time, const Interval& interval) {
  std::optional<Timestamp> moved = time;
  if (interval.months != 0) {
    CivilTime civil = civil_of(time);
    const WideTime month = WideTime{interval.months} + civil.year * 12 + civil.month - 1;
    if (month < 0 || month >= 10'000 * 12) {
      return std::nullopt;
    }
    civil.year = static_cast<int>(month) / 12;
    civil.month = static_cast<int>(month) % 12 + 1;
    civil.day = std::min(civil.day, days_in_month(civil.year, civil.month));
    moved = timestamp_of(civil);
  }
  return moved
             ? checked_timestamp(WideTime{interval.days} * kOneDay + interval.nanoseconds + *moved)
             : std::nullopt;
}

Timestamp truncate_time(Timestamp time, TimeUnit unit, const TimeZone& zone) {
  if (unit >= TimeUnit::kDay) {
    return bucket_time(time, Interval::of(unit), zone);
  }
  return floor_to_width(time, Interval::of(unit).nanoseconds, -zone.offset_at(time) * kOneSecond);
}

Timestamp bucket_time(Timestamp time, const Interval& width, const TimeZone& zone) {
  if (width.months != 0) {
    return floor_to_months(time, width.months, zone);
  }
  if (width.nanoseconds == 0) {
    return floor_to_days(time, *width.fixed_length(), zone);
  }
  return floor_to_width(time, *width.fixed_length(), *zone.timestamp_of(kFirstMonday));
}

}  // namespace hermod
