// The parts of a time, and of an interval.

#include <absl/strings/ascii.h>

#include "base/conversion.h"
#include "base/error.h"
#include "base/time_format.h"
#include "base/time_scanner.h"
#include "base/time_unit.h"
#include "query/expression/build.h"
#include "query/expression/interval_binder.h"
#include "query/function/call.h"

namespace hermod::query {
namespace {

using Text = std::string_view;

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

std::int64_t year_and_week(const CivilTime& civil) {
  const DayNumbers numbers(civil);
  return numbers.iso_year * 100L + numbers.iso_week;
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
    {"yearweek", {}, year_and_week},
    {"weekday", {}, day_number<&DayNumbers::weekday>},
    {"weekofyear", {}, day_number<&DayNumbers::iso_week>},
    {"dayofmonth", {}, field<&CivilTime::day>},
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

/// An interval is whole days, then hours, minutes and seconds; smaller units count the minute's.
ExpressionPtr part_of_interval(const DatePart& part, const ExpressionPtr& seconds) {
  if (!part.unit || part.unit > TimeUnit::kDay) {
    fail(ErrorCode::kInvalidValue,
         "an interval has no part above days; date_diff() counts larger units between two times");
  }
  const auto length_of = [](TimeUnit unit) {
    return make_bigint(*Interval::of(unit).fixed_length());
  };
  ExpressionPtr nanoseconds = interval_of_seconds(seconds).nanoseconds;
  if (part.unit != TimeUnit::kDay) {
    const auto next = static_cast<TimeUnit>(static_cast<int>(*part.unit) + 1);
    nanoseconds = make_call("%", {nanoseconds, length_of(std::max(next, TimeUnit::kMinute))});
  }
  return make_call("//", {nanoseconds, length_of(*part.unit)});
}

/// In UTC a part stays the same throughout each `stretch` of time, and rows mostly come in order.
Kernel part_kernel(const DatePart& part, std::int64_t stretch) {
  return [read = part.read, stretch](Arguments arguments) {
    Vector result = result_for(Type::kBigint, arguments);
    const ArgumentReader<Timestamp> times(arguments[1]);
    auto* values = result.mutable_values<std::int64_t>();
    KeyRange known;
    std::int64_t value = 0;
    for (std::size_t row = 0, rows = result.size(); row < rows; ++row) {
      if (const Timestamp time = times[row]; !known.contains(time)) {
        const WideTime start = WideTime{time} - floor_mod(time, stretch);
        known = {static_cast<Timestamp>(std::max<WideTime>(start, kMinKey)),
                 static_cast<Timestamp>(std::min<WideTime>(start + stretch - 1, kMaxKey))};
        value = read(civil_of(time));
      }
      values[row] = value;
    }
    clear_under_nulls(result);
    return result;
  };
}

ExpressionPtr bind_date_part(Call& call) {
  const std::string name = absl::AsciiStrToLower(call.constant_string(0));
  if (name == "epoch") {
    return make_call("epoch", {call.argument(1)});
  }
  const DatePart& part = date_part_named(name);
  if (call.is(1, Refinement::kInterval)) {
    return part_of_interval(part, call.argument(1));
  }
  const TimeZone zone = call.zone_at(2);
  if (part.unit >= TimeUnit::kYear && zone.is_utc()) {
    call.rising_in(1);
  }
  if (const TimeUnit unit = std::min(part.unit.value_or(TimeUnit::kDay), TimeUnit::kDay);
      unit >= TimeUnit::kMinute && zone.is_utc()) {
    return call.convert(1, Type::kTimestamp)
        .infallible()
        .computed_by(Type::kBigint, part_kernel(part, *Interval::of(unit).fixed_length()));
  }
  return call.each_row([read = part.read, zone](Text /*part*/, Instant at) noexcept {
    return read(zone.civil_of(at.time));
  });
}

/// For a function that is named after its part.
ExpressionPtr bind_named_part(Call& call) {
  return make_call("date_part", {make_string(call.name()), call.argument(0)});
}

Text day_name(Instant at) noexcept {
  return kWeekdayNames[DayNumbers(civil_of(at.time)).weekday];
}

Text month_name(Instant at) noexcept {
  return kMonthNames[civil_of(at.time).month - 1];
}

constexpr Function kTimePartFunctions[] = {
    {"date_part datepart", "part, time[, zone]",
     "A unit, `dow`, `isodow`, `doy`, `isoyear` or `epoch`; also `extract(part FROM time)`.",
     "date_part('hour', '2026-03-01 12:07', 'Europe/Berlin')", "13", bind_date_part},
    {"year", "time", "The year.", "year('2026-03-01')", "2026", bind_named_part},
    {"quarter", "time", "1 to 4.", "quarter('2026-04-01')", "2", bind_named_part},
    {"month", "time", "1 to 12.", "month('2026-03-01')", "3", bind_named_part},
    {"week weekofyear", "time", "The ISO week.", "week('2027-01-01')", "53", bind_named_part},
    {"isoyear", "time", "The year of that week.", "isoyear('2027-01-01')", "2026", bind_named_part},
    {"yearweek", "time", "Both as one number.", "yearweek('2027-01-01')", "202653",
     bind_named_part},
    {"day dayofmonth", "time", "1 to 31.", "day('2026-03-01')", "1", bind_named_part},
    {"dayofweek weekday", "time", "0 for Sunday to 6.", "dayofweek('2026-03-01')", "0",
     bind_named_part},
    {"isodow", "time", "1 for Monday to 7.", "isodow('2026-03-01')", "7", bind_named_part},
    {"dayofyear", "time", "1 to 366.", "dayofyear('2026-03-01')", "60", bind_named_part},
    {"hour", "time", "0 to 23.", "hour('2026-03-01 12:07:31')", "12", bind_named_part},
    {"minute", "time", "0 to 59.", "minute('2026-03-01 12:07:31')", "7", bind_named_part},
    {"second", "time", "0 to 59.", "second('2026-03-01 12:07:31')", "31", bind_named_part},
    {"millisecond", "time", "Within the minute.", "millisecond('2026-03-01 12:07:31.5')", "31500",
     bind_named_part},
    {"microsecond", "time", "Within the minute.", "microsecond('2026-03-01 12:07:01.5')", "1500000",
     bind_named_part},
    {"dayname", "time", "The weekday in English.", "dayname('2026-03-01')", "Sunday",
     per_row<day_name>},
    {"monthname", "time", "The month in English.", "monthname('2026-03-01')", "March",
     per_row<month_name>},
};

}  // namespace

FunctionGroup time_part_functions() {
  return {"Parts of times", kTimePartFunctions};
}

}  // namespace hermod::query
