#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>

#include "base/conversion.h"
#include "base/error.h"
#include "base/time_format.h"
#include "base/time_parser.h"
#include "base/time_scanner.h"
#include "base/time_unit.h"
#include "query/expression/binder.h"
#include "query/expression/build.h"
#include "query/function/call.h"
#include "query/function/time_buckets.h"

namespace hermod::query {
namespace {

using Text = std::string_view;

Instant in_range(std::optional<Timestamp> time) {
  if (!time) {
    fail(ErrorCode::kOverflow, "a computed time is outside the range 1677-09-22 to 2262-04-11");
  }
  return {*time};
}

TimeZone zone_at(Call& call, std::size_t index) {
  return call.size() > index ? TimeZone::named(call.constant_string(index)) : TimeZone();
}

TimeUnit unit_at(Call& call, std::size_t index) {
  const std::string& name = call.constant_string(index);
  const std::optional<TimeUnit> unit = time_unit_named(name);
  if (!unit) {
    fail(ErrorCode::kInvalidValue,
         "unknown unit of time {}; use year, quarter, month, week, day, hour, minute, second, "
         "millisecond or microsecond",
         quoted_excerpt(name));
  }
  return *unit;
}

ExpressionPtr string_constant(Text text) {
  return make_constant(Value::string(std::string(text)));
}

ExpressionPtr bind_now(Call& call) {
  return make_constant(Value::timestamp(call.scope().now()));
}

ExpressionPtr bind_today(Call& call) {
  return make_constant(Value::timestamp(truncate_time(call.scope().now(), TimeUnit::kDay)));
}

/// The time is argument 1.
ExpressionPtr bind_buckets(Call& call, const Interval& width, const TimeZone& zone,
                           std::function<Timestamp(Timestamp)> start_of) {
  call.convert(1, Type::kTimestamp).infallible();
  if (zone.is_utc()) {
    call.rising_in(1);
  }
  const std::optional<std::int64_t> length = width.fixed_length();
  return call.computed_by(Type::kTimestamp, zone.is_utc() && length
                                                ? fixed_bucket_kernel(1, *length, start_of(*length))
                                                : calendar_bucket_kernel(1, std::move(start_of)));
}

ExpressionPtr bind_date_trunc(Call& call) {
  const TimeUnit unit = unit_at(call, 0);
  const TimeZone zone = zone_at(call, 2);
  return bind_buckets(call, Interval::of(unit), zone,
                      [unit, zone](Timestamp time) { return truncate_time(time, unit, zone); });
}

ExpressionPtr bind_time_bucket(Call& call) {
  const std::optional<Interval> width = Interval::parse(call.constant_string(0));
  const bool whole_months =
      width && width->months > 0 && width->days == 0 && width->nanoseconds == 0;
  if (!width || (!whole_months && width->fixed_length().value_or(0) <= 0)) {
    fail(ErrorCode::kInvalidValue,
         "the width of time_bucket() must be a positive interval, of whole months or of none, such "
         "as INTERVAL 5 MINUTE; not {}",
         quoted_excerpt(call.constant_string(0)));
  }
  const TimeZone zone = zone_at(call, 2);
  return bind_buckets(call, *width, zone,
                      [width, zone](Timestamp time) { return bucket_time(time, *width, zone); });
}

ExpressionPtr bind_date(Call& call) {
  return make_call("date_trunc", {string_constant("day"), call.argument(0)});
}

template <std::int64_t kUnit>
ExpressionPtr bind_epoch(Call& call) {
  if (call.type_of(0) == Type::kBigint) {
    return call.rising_in(0).each_row(
        [](std::int64_t count) { return in_range(checked_timestamp(WideTime{count} * kUnit)); });
  }
  return call.rising_in(0).each_row([](Instant at) noexcept { return floor_div(at.time, kUnit); });
}

ExpressionPtr bind_epoch_seconds(Call& call) {
  // An interval, or the difference of two times, is already in seconds.
  if (call.type_of(0) == Type::kDouble) {
    return call.argument(0);
  }
  return call.rising_in(0).each_row([](Instant at) noexcept {
    return static_cast<double>(floor_div(at.time, kOneSecond)) +
           static_cast<double>(floor_mod(at.time, kOneSecond)) / kOneSecond;
  });
}

ExpressionPtr bind_to_timestamp(Call& call) {
  if (call.convert_to_numbers() == Type::kBigint) {
    return bind_epoch<kOneSecond>(call);
  }
  return call.each_row([](double seconds) {
    // A double has no room for the nanoseconds of a recent time.
    const std::optional<std::int64_t> micros = exact_bigint(std::round(seconds * 1e6));
    return in_range(micros ? checked_timestamp(WideTime{*micros} * kOneMicrosecond) : std::nullopt);
  });
}

struct DatePart {
  /// A name that is no unit, or else the unit.
  Text name;
  std::optional<TimeUnit> unit;
  std::int64_t (*read)(const CivilTime& civil);
};

template <std::int64_t kUnit>
std::int64_t within_minute(const CivilTime& civil) {
  return (civil.second * kOneSecond + civil.nanosecond) / kUnit;
}

template <int CivilTime::*kField>
std::int64_t field(const CivilTime& civil) {
  return civil.*kField;
}

template <int DayNumbers::*kField>
std::int64_t day_number(const CivilTime& civil) {
  return DayNumbers(civil).*kField;
}

constexpr DatePart kDateParts[] = {
    {{}, TimeUnit::kNanosecond, within_minute<1>},
    {{}, TimeUnit::kMicrosecond, within_minute<kOneMicrosecond>},
    {{}, TimeUnit::kMillisecond, within_minute<kOneMillisecond>},
    {{}, TimeUnit::kSecond, field<&CivilTime::second>},
    {{}, TimeUnit::kMinute, field<&CivilTime::minute>},
    {{}, TimeUnit::kHour, field<&CivilTime::hour>},
    {{}, TimeUnit::kDay, field<&CivilTime::day>},
    {{}, TimeUnit::kWeek, day_number<&DayNumbers::iso_week>},
    {{}, TimeUnit::kMonth, field<&CivilTime::month>},
    {{}, TimeUnit::kQuarter, [](const CivilTime& civil) { return (civil.month + 2L) / 3; }},
    {{}, TimeUnit::kYear, field<&CivilTime::year>},
    {{}, TimeUnit::kDecade, [](const CivilTime& civil) { return civil.year / 10L; }},
    {{}, TimeUnit::kCentury, [](const CivilTime& civil) { return (civil.year + 99L) / 100; }},
    {"dow", {}, day_number<&DayNumbers::weekday>},
    {"dayofweek", {}, day_number<&DayNumbers::weekday>},
    {"isodow", {}, [](const CivilTime& civil) { return (DayNumbers(civil).weekday + 6L) % 7 + 1; }},
    {"doy", {}, day_number<&DayNumbers::day_of_year>},
    {"dayofyear", {}, day_number<&DayNumbers::day_of_year>},
    {"isoyear", {}, day_number<&DayNumbers::iso_year>},
};

const DatePart& date_part_named(Text name) {
  const std::optional<TimeUnit> unit = time_unit_named(name);
  for (const DatePart& part : kDateParts) {
    if (part.unit ? part.unit == unit : part.name == name) {
      return part;
    }
  }
  fail(ErrorCode::kInvalidValue,
       "unknown part of a time {}; use a unit such as year or minute, or dow, isodow, doy, isoyear "
       "or epoch",
       quoted_excerpt(name));
}

ExpressionPtr bind_date_part(Call& call) {
  const std::string name = absl::AsciiStrToLower(call.constant_string(0));
  if (name == "epoch") {
    return make_call("epoch", {call.argument(1)});
  }
  const DatePart& part = date_part_named(name);
  const TimeZone zone = zone_at(call, 2);
  if (part.unit >= TimeUnit::kYear && zone.is_utc()) {
    call.rising_in(1);
  }
  return call.each_row([read = part.read, zone](Text /*part*/, Instant at) noexcept {
    return read(zone.civil_of(at.time));
  });
}

/// For a function that is named after its part.
ExpressionPtr bind_named_part(Call& call) {
  return make_call("date_part", {string_constant(call.name()), call.argument(0)});
}

Text day_name(Instant at) noexcept {
  return kWeekdayNames[DayNumbers(civil_of(at.time)).weekday];
}

Text month_name(Instant at) noexcept {
  return kMonthNames[civil_of(at.time).month - 1];
}

/// How many boundaries of the unit lie between two times; weeks are whole ones, as in DuckDB.
std::int64_t units_between(const Interval& unit, Timestamp start, Timestamp end) {
  if (unit.months != 0) {
    const auto count = [&unit](Timestamp time) {
      const CivilTime civil = civil_of(time);
      return (civil.year * 12 + civil.month - 1) / unit.months;
    };
    return count(end) - count(start);
  }
  if (unit.days != 0) {
    return (floor_div(end, kOneDay) - floor_div(start, kOneDay)) / unit.days;
  }
  std::int64_t count = 0;
  if (__builtin_sub_overflow(floor_div(end, unit.nanoseconds), floor_div(start, unit.nanoseconds),
                             &count)) {
    fail(ErrorCode::kOverflow, "date_diff() overflows BIGINT; use a larger unit");
  }
  return count;
}

ExpressionPtr bind_date_diff(Call& call) {
  return call.each_row(
      [unit = Interval::of(unit_at(call, 0))](Text /*unit*/, Instant start, Instant end) {
        return units_between(unit, start.time, end.time);
      });
}

/// The binder takes the calls that have an interval.
ExpressionPtr reject_date_add(Call& /*call*/) {
  fail(ErrorCode::kTypeMismatch,
       "date_add() needs an interval, as in date_add(ts, INTERVAL 1 DAY)");
}

Instant add_months(Instant at, std::int64_t months) {
  return in_range(add_interval(at.time, {.months = months}));
}

ExpressionPtr bind_add_nanoseconds(Call& call) {
  return call.rising_in(0).each_row([](Instant at, std::int64_t nanoseconds) {
    return in_range(checked_timestamp(WideTime{at.time} + nanoseconds));
  });
}

ExpressionPtr bind_timezone(Call& call) {
  return call.each_row([zone = zone_at(call, 0)](Text /*zone*/, Instant at) {
    return in_range(checked_timestamp(WideTime{at.time} + zone.offset_at(at.time) * kOneSecond));
  });
}

ExpressionPtr bind_strftime(Call& call) {
  if (call.type_of(1) == Type::kTimestamp) {
    std::swap(call.arguments()[0], call.arguments()[1]);
  }
  check_time_format(call.constant_string(1));
  return call.each_row([zone = zone_at(call, 2)](std::string& out, Instant at, Text format) {
    append_time_as(at.time, format, zone, out);
  });
}

ExpressionPtr bind_strptime(Call& call) {
  check_time_format(call.constant_string(1));
  return call.each_row([zone = zone_at(call, 2)](Text text, Text format) {
    const ParsedTime parsed = parse_time_as(text, format, zone);
    if (!parsed.ok()) {
      fail(ErrorCode::kInvalidValue,
           "{} is not a time in the format {}; try_strptime() gives NULL for such values",
           quoted_excerpt(text), quoted_excerpt(format));
    }
    return Instant{parsed.time};
  });
}

ExpressionPtr bind_try_strptime(Call& call) {
  check_time_format(call.constant_string(1));
  return call.each_row([zone = zone_at(call, 2)](Text text, Text format) noexcept {
    const ParsedTime parsed = parse_time_as(text, format, zone);
    return parsed.ok() ? std::optional(Instant{parsed.time}) : std::nullopt;
  });
}

Instant make_date(std::int64_t year, std::int64_t month, std::int64_t day) {
  const auto narrow = [](std::int64_t value) {
    return static_cast<int>(std::clamp(value, -1L, 10'000L));
  };
  const CivilTime civil{.year = narrow(year), .month = narrow(month), .day = narrow(day)};
  if (!is_valid(civil)) {
    fail(ErrorCode::kInvalidValue, "there is no day {} in month {} of {}", day, month, year);
  }
  return in_range(timestamp_of(civil));
}

constexpr Function kFunctions[] = {
    {"now current_timestamp", "", "When the statement began.", "now() > '2025-01-01'", "true",
     bind_now},
    {"today current_date", "", "The start of that day.", "today() = date(now())", "true",
     bind_today},
    {"date_trunc datetrunc", "unit, time[, zone]",
     "The start of the year, quarter, month, week, day, hour, minute, second, millisecond or "
     "microsecond.",
     "date_trunc('day', '2026-03-01 12:07:31', 'Asia/Tokyo')", "2026-02-28T15:00:00Z",
     bind_date_trunc},
    {"time_bucket", "width, time[, zone]",
     "The start of the bucket. Buckets count from Monday 2000-01-03, or from January 2000.",
     "time_bucket(INTERVAL 5 MINUTE, '2026-03-01 12:07:31')", "2026-03-01T12:05:00Z",
     bind_time_bucket},
    {"date", "time", "The start of the day; also `CAST(time AS DATE)`.", "date('2026-03-01 12:07')",
     "2026-03-01T00:00:00Z", bind_date},
    {"date_part datepart", "part, time[, zone]",
     "A unit, `dow`, `isodow`, `doy`, `isoyear` or `epoch`; also `extract(part FROM time)`.",
     "date_part('hour', '2026-03-01 12:07', 'Europe/Berlin')", "13", bind_date_part},
    {"year", "time", "The year.", "year('2026-03-01')", "2026", bind_named_part},
    {"quarter", "time", "1 to 4.", "quarter('2026-04-01')", "2", bind_named_part},
    {"month", "time", "1 to 12.", "month('2026-03-01')", "3", bind_named_part},
    {"week weekofyear", "time", "The ISO week.", "week('2027-01-01')", "53", bind_named_part},
    {"day dayofmonth", "time", "1 to 31.", "day('2026-03-01')", "1", bind_named_part},
    {"dayofweek weekday", "time", "0 for Sunday to 6.", "dayofweek('2026-03-01')", "0",
     bind_named_part},
    {"isodow", "time", "1 for Monday to 7.", "isodow('2026-03-01')", "7", bind_named_part},
    {"dayofyear", "time", "1 to 366.", "dayofyear('2026-03-01')", "60", bind_named_part},
    {"hour", "time", "0 to 23.", "hour('2026-03-01 12:07:31')", "12", bind_named_part},
    {"minute", "time", "0 to 59.", "minute('2026-03-01 12:07:31')", "7", bind_named_part},
    {"second", "time", "0 to 59.", "second('2026-03-01 12:07:31')", "31", bind_named_part},
    {"dayname", "time", "The weekday in English.", "dayname('2026-03-01')", "Sunday",
     per_row<day_name>},
    {"monthname", "time", "The month in English.", "monthname('2026-03-01')", "March",
     per_row<month_name>},
    {"date_diff datediff", "unit, start, end", "How many boundaries of the unit lie between.",
     "date_diff('day', '2026-02-28 23:00', '2026-03-01 01:00')", "1", bind_date_diff},
    {"date_add", "time, interval", "The same as `+`.",
     "date_add('2026-03-01', INTERVAL '36 hours')", "2026-03-02T12:00:00Z", reject_date_add},
    {"add_months", "time, count", "So many months later.", "add_months('2026-03-31', -1)",
     "2026-02-28T00:00:00Z", per_row<add_months>},
    {"add_nanoseconds", "time, count", "So many nanoseconds later.",
     "add_nanoseconds('2026-03-01', 1)", "2026-03-01T00:00:00.000000001Z", bind_add_nanoseconds},
    {"timezone", "zone, time", "What the zone's clocks show, as if it were UTC.",
     "timezone('Asia/Tokyo', '2026-03-01 12:00')", "2026-03-01T21:00:00Z", bind_timezone},
    {"epoch", "time", "Seconds since 1970, as a DOUBLE.", "epoch('1970-01-01 00:01:00.5')", "60.5",
     bind_epoch_seconds},
    {"epoch_ms", "value", "A time as milliseconds since 1970, or the other way.",
     "epoch_ms(1700000000250)", "2023-11-14T22:13:20.25Z", bind_epoch<kOneMillisecond>},
    {"epoch_us", "value", "The same in microseconds.", "epoch_us('1970-01-01 00:00:01')", "1000000",
     bind_epoch<kOneMicrosecond>},
    {"epoch_ns", "value", "The same in nanoseconds.", "epoch_ns('1970-01-01 00:00:01')",
     "1000000000", bind_epoch<1>},
    {"to_timestamp", "seconds", "The time so many seconds after 1970.", "to_timestamp(1700000000)",
     "2023-11-14T22:13:20Z", bind_to_timestamp},
    {"make_date", "year, month, day", "The start of that day.", "make_date(2026, 3, 1)",
     "2026-03-01T00:00:00Z", per_row<make_date>},
    {"strftime", "time, format[, zone]",
     "As text: `%Y %m %d %H %M %S`, `%g` `%f` `%n` (milli-, micro-, nanoseconds), `%z`, `%a %b` "
     "(names), `%-d` (no padding).",
     "strftime('2026-03-01 12:07', '%a %-d %b %H:%M')", "Sun 1 Mar 12:07", bind_strftime},
    {"strptime", "text, format[, zone]", "Reads a time by such a format.",
     "strptime('03/04/2026', '%d/%m/%Y')", "2026-04-03T00:00:00Z", bind_strptime},
    {"try_strptime", "text, format[, zone]", "The same, or NULL if it does not fit.",
     "try_strptime('soon', '%Y')", "NULL", bind_try_strptime},
};

}  // namespace

FunctionGroup time_functions() {
  return {"Times", kFunctions};
}

}  // namespace hermod::query
