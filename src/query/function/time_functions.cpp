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
#include "query/expression/interval_binder.h"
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

ExpressionPtr bind_now(Call& call) {
  return make_constant(Value::timestamp(call.scope().now()));
}

ExpressionPtr bind_today(Call& call) {
  return make_call("date", {bind_now(call)});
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
  const TimeZone zone = call.zone_at(2);
  return bind_buckets(call, Interval::of(unit), zone,
                      [unit, zone](Timestamp time) { return truncate_time(time, unit, zone); });
}

/// Argument 2 is a time at which a bucket starts, or an interval by which all start later.
ExpressionPtr bind_shifted_buckets(Call& call) {
  const auto bucket_of = [&](ExpressionPtr time) {
    return make_call("time_bucket", {call.argument(0), std::move(time)});
  };
  ExpressionPtr shift = call.argument(2);
  if (!call.is(2, Refinement::kInterval)) {
    if (!Interval::parse(call.constant_string(0))->fixed_length()) {
      fail(ErrorCode::kInvalidValue, "buckets of months take no origin; give an interval instead");
    }
    shift = make_call("-", {shift, bucket_of(shift)});
  }
  const BoundInterval later = interval_of_seconds(shift);
  return later.added_to(bucket_of(later.negated().added_to(call.argument(1))));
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
  if (call.size() > 2 && !is_string(call.type_of(2))) {
    return bind_shifted_buckets(call);
  }
  const TimeZone zone = call.zone_at(2);
  if (call.is(1, Refinement::kDate) && width->nanoseconds == 0 && zone.is_utc()) {
    call.giving(Refinement::kDate);
  }
  return bind_buckets(call, *width, zone,
                      [width, zone](Timestamp time) { return bucket_time(time, *width, zone); });
}

ExpressionPtr bind_date(Call& call) {
  return refined(make_call("date_trunc", {make_string("day"), call.argument(0)}),
                 Refinement::kDate);
}

Instant last_day(Instant at) {
  const CivilTime civil = civil_of(at.time);
  return in_range(timestamp_of(
      {.year = civil.year, .month = civil.month, .day = days_in_month(civil.year, civil.month)}));
}

template <auto kRowFunction>
ExpressionPtr giving_date(Call& call) {
  return call.giving(Refinement::kDate).each_row(kRowFunction);
}

template <std::int64_t kUnit>
ExpressionPtr bind_epoch(Call& call) {
  if (call.is(0, Refinement::kInterval)) {
    return make_call("//", {interval_of_seconds(call.argument(0)).nanoseconds, make_bigint(kUnit)});
  }
  if (call.type_of(0) == Type::kBigint) {
    return call.rising_in(0).each_row(
        [](std::int64_t count) { return in_range(checked_timestamp(WideTime{count} * kUnit)); });
  }
  return call.rising_in(0).each_row([](Instant at) noexcept { return floor_div(at.time, kUnit); });
}

ExpressionPtr bind_epoch_seconds(Call& call) {
  if (call.is(0, Refinement::kInterval)) {
    return refined(call.argument(0), Refinement::kNone);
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

std::int64_t whole_months_between(Timestamp start, Timestamp end) {
  if (start > end) {
    return -whole_months_between(end, start);
  }
  const std::int64_t months = units_between(Interval::of(TimeUnit::kMonth), start, end);
  return months - (add_interval(start, {.months = months}).value_or(kLatestTime) > end ? 1 : 0);
}

// The binder takes the calls of these two whose interval is written out.

ExpressionPtr bind_date_add(Call& call) {
  return make_call("+", call.convert(0, Type::kTimestamp).arguments());
}

ExpressionPtr bind_date_sub(Call& call) {
  if (call.size() == 2) {
    return make_call("-", call.convert(0, Type::kTimestamp).arguments());
  }
  const Interval unit = Interval::of(unit_at(call, 0));
  return call.each_row([unit](Text /*unit*/, Instant start, Instant end) {
    if (unit.months != 0) {
      return whole_months_between(start.time, end.time) / unit.months;
    }
    return in_range(checked_timestamp((WideTime{end.time} - start.time) / *unit.fixed_length()))
        .time;
  });
}

ExpressionPtr bind_age(Call& call) {
  const auto time_at = [&](std::size_t index) {
    return refined(call.convert(index, Type::kTimestamp).argument(index), Refinement::kNone);
  };
  return call.size() == 1 ? make_call("-", {bind_today(call), time_at(0)})
                          : make_call("-", {time_at(0), time_at(1)});
}

ExpressionPtr bind_to_interval(Call& call) {
  return call.giving(Refinement::kInterval).each_row([](Text text) {
    const std::optional<Interval> interval = Interval::parse(text);
    if (!interval || !interval->fixed_length()) {
      fail(ErrorCode::kInvalidValue,
           "{} is not an interval of weeks or smaller units; for months, write INTERVAL (n) MONTH",
           quoted_excerpt(text));
    }
    return static_cast<double>(*interval->fixed_length()) / kOneSecond;
  });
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
  return call.each_row([zone = call.zone_at(0)](Text /*zone*/, Instant at) {
    return in_range(checked_timestamp(WideTime{at.time} + zone.offset_at(at.time) * kOneSecond));
  });
}

ExpressionPtr bind_strftime(Call& call) {
  if (call.type_of(1) == Type::kTimestamp) {
    std::swap(call.arguments()[0], call.arguments()[1]);
  }
  check_time_format(call.constant_string(1));
  return call.each_row([zone = call.zone_at(2)](std::string& out, Instant at, Text format) {
    append_time_as(at.time, format, zone, out);
  });
}

ExpressionPtr bind_strptime(Call& call) {
  check_time_format(call.constant_string(1));
  return call.each_row([zone = call.zone_at(2)](Text text, Text format) {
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
  return call.each_row([zone = call.zone_at(2)](Text text, Text format) noexcept {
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

ExpressionPtr bind_make_timestamp(Call& call) {
  if (call.size() == 1) {
    return bind_epoch<kOneMicrosecond>(call.convert(0, Type::kBigint));
  }
  call.default_to(2, Value::bigint(1)).default_to(3, Value::bigint(0));
  call.default_to(4, Value::bigint(0)).default_to(5, Value::bigint(0));
  return call.each_row([](std::int64_t year, std::int64_t month, std::int64_t day,
                          std::int64_t hour, std::int64_t minute, double second) {
    if (!(hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && second >= 0 && second <= 60)) {
      fail(ErrorCode::kInvalidValue, "{}:{}:{} is not a time of day", hour, minute, second);
    }
    const WideTime midnight = make_date(year, month, day).time;
    return in_range(checked_timestamp(midnight + hour * kOneHour + minute * kOneMinute +
                                      std::llround(second * kOneSecond)));
  });
}

constexpr Function kTimeFunctions[] = {
    {"now current_timestamp get_current_timestamp", "", "When the statement began.",
     "now() > '2025-01-01'", "true", bind_now},
    {"today current_date", "", "The start of that day.", "today() = date(now())", "true",
     bind_today},
    {"date_trunc datetrunc", "unit, time[, zone]",
     "The start of the year, quarter, month, week, day, hour, minute, second, millisecond or "
     "microsecond.",
     "date_trunc('day', '2026-03-01 12:07:31', 'Asia/Tokyo')", "2026-02-28T15:00:00Z",
     bind_date_trunc},
    {"time_bucket", "width, time[, zone]",
     "The start of the bucket. Buckets count from Monday 2000-01-03 or January 2000; for `zone`, "
     "give another origin, or an interval to shift them by.",
     "time_bucket(INTERVAL 5 MINUTE, '2026-03-01 12:07:31')", "2026-03-01T12:05:00Z",
     bind_time_bucket},
    {"date", "time", "The start of the day; also `CAST(time AS DATE)`.", "date('2026-03-01 12:07')",
     "2026-03-01T00:00:00Z", bind_date},
    {"date_diff datediff", "unit, start, end", "How many boundaries of the unit lie between.",
     "date_diff('day', '2026-02-28 23:00', '2026-03-01 01:00')", "1", bind_date_diff},
    {"date_add", "time, interval", "The same as `+`.",
     "date_add('2026-03-01', INTERVAL '36 hours')", "2026-03-02T12:00:00Z", bind_date_add},
    {"date_sub datesub", "[unit, ]start, end",
     "How many whole units lie between. Given a time and an interval, the same as `-`.",
     "date_sub('day', '2026-02-28 23:00', '2026-03-01 01:00')", "0", bind_date_sub},
    {"age", "[end, ]start", "The interval between; `end` is today unless given.",
     "age('2026-03-01 00:01', '2026-03-01')", "60.0", bind_age},
    {"to_interval", "text",
     "Reads an interval; also `text::INTERVAL`. `to_seconds(n)`, `to_days(n)` and so on make one "
     "of a number.",
     "to_interval('1h 30m')", "5400.0", bind_to_interval},
    {"last_day", "time", "The last day of the month.", "last_day('2028-02-03')",
     "2028-02-29T00:00:00Z", giving_date<last_day>},
    {"add_months", "time, count", "So many months later.", "add_months('2026-03-31', -1)",
     "2026-02-28T00:00:00Z", per_row<add_months>},
    {"add_nanoseconds", "time, count", "So many nanoseconds later.",
     "add_nanoseconds('2026-03-01', 1)", "2026-03-01T00:00:00.000000001Z", bind_add_nanoseconds},
    {"timezone", "zone, time",
     "What the zone's clocks show, as if it were UTC; also `time AT TIME ZONE zone`.",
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
     "2026-03-01T00:00:00Z", giving_date<make_date>},
    {"make_timestamp", "year[, month, day, hour, minute, second]",
     "That time. One number alone counts microseconds since 1970.",
     "make_timestamp(2026, 3, 1, 12, 7, 31.5)", "2026-03-01T12:07:31.5Z", bind_make_timestamp},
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
  return {"Times", kTimeFunctions};
}

}  // namespace hermod::query
