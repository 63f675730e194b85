#include "base/time.h"

#include <chrono>

namespace hermod {
namespace {

std::chrono::year_month_day date_of(const CivilTime& civil) {
  return std::chrono::year(civil.year) / civil.month / civil.day;
}

template <int kWidth>
char* write_digits(int number, char* out) {
  auto rest = static_cast<unsigned>(number);
  for (int place = kWidth - 1; place >= 0; --place) {
    out[place] = static_cast<char>('0' + rest % 10);
    rest /= 10;
  }
  return out + kWidth;
}

template <int kWidth>
char* write_field(char separator, int number, char* out) {
  *out = separator;
  return write_digits<kWidth>(number, out + 1);
}

bool within(int value, int min, int max) {
  return min <= value && value <= max;
}

}  // namespace

Timestamp current_time() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

int days_in_month(int year, int month) {
  const auto last = std::chrono::year(year) / month / std::chrono::last;
  return static_cast<int>(static_cast<unsigned>(last.day()));
}

bool is_valid(const CivilTime& civil) {
  return within(civil.year, 0, 9999) && within(civil.month, 1, 12) &&
         within(civil.day, 1, days_in_month(civil.year, civil.month)) &&
         within(civil.hour, 0, 23) && within(civil.minute, 0, 59) && within(civil.second, 0, 59) &&
         within(civil.nanosecond, 0, kOneSecond - 1);
}

CivilTime civil_of(Timestamp time) {
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(floor_div(time, kOneDay)))};
  const std::int64_t of_day = floor_mod(time, kOneDay);
  const auto seconds = static_cast<int>(of_day / kOneSecond);
  return {.year = static_cast<int>(date.year()),
          .month = static_cast<int>(static_cast<unsigned>(date.month())),
          .day = static_cast<int>(static_cast<unsigned>(date.day())),
          .hour = seconds / 3600,
          .minute = seconds / 60 % 60,
          .second = seconds % 60,
          .nanosecond = static_cast<int>(of_day % kOneSecond)};
}

std::optional<Timestamp> timestamp_of(const CivilTime& civil, int utc_offset) {
  const std::int64_t days = std::chrono::sys_days(date_of(civil)).time_since_epoch().count();
  const std::int64_t seconds =
      ((days * 24 + civil.hour) * 60 + civil.minute) * 60 + civil.second - utc_offset;
  return checked_timestamp(WideTime{seconds} * kOneSecond + civil.nanosecond);
}

char* write_time(Timestamp time, char* out) {
  const CivilTime civil = civil_of(time);
  out = write_digits<4>(civil.year, out);
  out = write_field<2>('-', civil.month, out);
  out = write_field<2>('-', civil.day, out);
  out = write_field<2>('T', civil.hour, out);
  out = write_field<2>(':', civil.minute, out);
  out = write_field<2>(':', civil.second, out);
  if (civil.nanosecond != 0) {
    out = write_field<9>('.', civil.nanosecond, out);
    while (out[-1] == '0') {
      --out;
    }
  }
  *out = 'Z';
  return out + 1;
}

std::string format_time(Timestamp time) {
  char text[kMaxTimeChars];
  return {text, write_time(time, text)};
}

}  // namespace hermod
