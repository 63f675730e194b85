#include "base/time_zone.h"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>

#include <algorithm>

#include "base/conversion.h"
#include "base/error.h"
#include "base/time_scanner.h"

namespace hermod {
namespace {

/// Abseil would also take a path, or the machine's own zone.
bool is_place_name(std::string_view name) {
  constexpr std::size_t kLongestName = 40;
  const auto allowed = [](char letter) {
    return absl::ascii_isalnum(letter) ||
           std::string_view("/_+-").find(letter) != std::string::npos;
  };
  return !name.empty() && name.size() <= kLongestName && absl::ascii_isupper(name[0]) &&
         std::all_of(name.begin(), name.end(), allowed);
}

absl::Time instant_of(Timestamp time) {
  return absl::FromUnixSeconds(floor_div(time, kOneSecond));
}

absl::CivilSecond second_of(const CivilTime& time) {
  return absl::CivilSecond(time.year, time.month, time.day, time.hour, time.minute, time.second);
}

}  // namespace

struct TimeZone::Rules {
  absl::TimeZone zone;
};

TimeZone TimeZone::named(std::string_view name) {
  Rules rules;
  TimeScanner scanner(name);
  if (scanner.utc_or_offset() && scanner.at_end()) {
    if (*scanner.offset == 0) {
      return {};
    }
    rules.zone = absl::FixedTimeZone(*scanner.offset);
  } else if (!is_place_name(name) || !absl::LoadTimeZone(std::string(name), &rules.zone)) {
    fail(ErrorCode::kInvalidValue,
         "unknown time zone {}; use a name such as 'Europe/Berlin' or an offset such as '+05:30'",
         quoted_excerpt(name));
  }
  TimeZone zone;
  zone.rules_ = std::make_shared<const Rules>(rules);
  return zone;
}

int TimeZone::offset_at(Timestamp time) const {
  return is_utc() ? 0 : rules_->zone.At(instant_of(time)).offset;
}

CivilTime TimeZone::civil_of(Timestamp time) const {
  if (is_utc()) {
    return hermod::civil_of(time);
  }
  const absl::CivilSecond local = rules_->zone.At(instant_of(time)).cs;
  return {.year = static_cast<int>(local.year()),
          .month = local.month(),
          .day = local.day(),
          .hour = local.hour(),
          .minute = local.minute(),
          .second = local.second(),
          .nanosecond = static_cast<int>(floor_mod(time, kOneSecond))};
}

std::optional<Timestamp> TimeZone::timestamp_of(const CivilTime& local) const {
  if (is_utc()) {
    return hermod::timestamp_of(local);
  }
  const std::int64_t seconds = absl::ToUnixSeconds(rules_->zone.At(second_of(local)).pre);
  return checked_timestamp(WideTime{seconds} * kOneSecond + local.nanosecond);
}

std::optional<int> TimeZone::offset_called(std::string_view abbreviation,
                                           const CivilTime& local) const {
  if (is_utc()) {
    return std::nullopt;
  }
  const absl::TimeZone::TimeInfo readings = rules_->zone.At(second_of(local));
  for (const absl::Time instant : {readings.pre, readings.post}) {
    if (const auto clocks = rules_->zone.At(instant); abbreviation == clocks.zone_abbr) {
      return clocks.offset;
    }
  }
  return std::nullopt;
}

}  // namespace hermod
