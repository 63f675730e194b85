#include "base/time_format.h"

#include <fmt/format.h>

#include <chrono>
#include <cstdlib>

#include "base/conversion.h"
#include "base/error.h"
#include "base/time_scanner.h"

namespace hermod {
namespace {

constexpr std::string_view kKnownFields = "aAbBcdDefFgGhHIjmMnpRsSTuUVwWxXyYzZ%";

/// A `%` field, or else one character that stands for itself.
struct Piece {
  char letter = 0;
  bool is_field = false;
  bool padded = true;
};

/// A field that the format's end cuts short has the letter 0.
Piece take_piece(std::string_view& format) {
  const auto take = [&format] {
    const char letter = format.empty() ? '\0' : format[0];
    format.remove_prefix(format.empty() ? 0 : 1);
    return letter;
  };
  Piece piece{.letter = take()};
  if (piece.letter == '%') {
    piece = {.letter = take(), .is_field = true};
    if (piece.letter == '-') {
      piece = {.letter = take(), .is_field = true, .padded = false};
    }
  }
  return piece;
}

/// What a field that stands for several means; else empty.
std::string_view expansion_of(char field) {
  switch (field) {
    case 'c':
      return "%Y-%m-%d %H:%M:%S";
    case 'D':
      return "%m/%d/%y";
    case 'F':
    case 'x':
      return "%Y-%m-%d";
    case 'R':
      return "%H:%M";
    case 'T':
    case 'X':
      return "%H:%M:%S";
    default:
      return {};
  }
}

class FormatWriter {
 public:
  FormatWriter(Timestamp time, const TimeZone& zone, std::string& out)
      : time_(time), zone_(zone), civil_(zone.civil_of(time)), out_(out) {}

  void write(std::string_view format) {
    while (!format.empty()) {
      const Piece piece = take_piece(format);
      if (!piece.is_field || piece.letter == '%') {
        out_ += piece.letter;
      } else if (const std::optional<Number> number = number_for(piece.letter)) {
        write_number({number->value, piece.padded ? number->width : 0});
      } else {
        write_text(piece.letter);
      }
    }
  }

 private:
  struct Number {
    std::int64_t value;
    std::size_t width;
  };

  std::optional<Number> number_for(char field) const {
    // clang-format off
    switch (field) {
      case 'Y': return Number{civil_.year, 4};
      case 'y': return Number{civil_.year % 100, 2};
      case 'm': return Number{civil_.month, 2};
      case 'd': return Number{civil_.day, 2};
      case 'H': return Number{civil_.hour, 2};
      case 'I': return Number{(civil_.hour + 11) % 12 + 1, 2};
      case 'M': return Number{civil_.minute, 2};
      case 'S': return Number{civil_.second, 2};
      case 'g': return Number{civil_.nanosecond / kOneMillisecond, 3};
      case 'f': return Number{civil_.nanosecond / kOneMicrosecond, 6};
      case 'n': return Number{civil_.nanosecond, 9};
      case 's': return Number{floor_div(time_, kOneSecond), 0};
      case 'j': return Number{DayNumbers(civil_).day_of_year, 3};
      case 'w': return Number{DayNumbers(civil_).weekday, 1};
      case 'u': return Number{(DayNumbers(civil_).weekday + 6) % 7 + 1, 1};
      case 'V': return Number{DayNumbers(civil_).iso_week, 2};
      case 'U': return Number{weeks_begun_on(0), 2};
      case 'W': return Number{weeks_begun_on(1), 2};
      case 'G': return Number{DayNumbers(civil_).iso_year, 4};
      default: return std::nullopt;
    }
    // clang-format on
  }

  /// How many times this year has had that weekday so far.
  int weeks_begun_on(int weekday) const {
    const DayNumbers day(civil_);
    return (day.day_of_year + 6 - (day.weekday - weekday + 7) % 7) / 7;
  }

  void write_number(Number number) {
    const fmt::format_int digits(number.value);
    out_.append(number.width - std::min(number.width, digits.size()), '0');
    out_.append(digits.data(), digits.size());
  }

  void write_text(char field) {
    if (field == 'a' || field == 'A') {
      out_ += kWeekdayNames[DayNumbers(civil_).weekday].substr(0, field == 'a' ? 3 : out_.npos);
    } else if (field == 'b' || field == 'h' || field == 'B') {
      out_ += kMonthNames[civil_.month - 1].substr(0, field == 'B' ? out_.npos : 3);
    } else if (field == 'e') {
      out_ += fmt::format("{:2}", civil_.day);
    } else if (field == 'p') {
      out_ += civil_.hour < 12 ? "AM" : "PM";
    } else if (field == 'Z' && zone_.is_utc()) {
      out_ += "UTC";
    } else if (field == 'z' || field == 'Z') {
      write_offset();
    } else {
      write(expansion_of(field));
    }
  }

  void write_offset() {
    const int minutes = zone_.offset_at(time_) / 60;
    out_ += minutes < 0 ? '-' : '+';
    write_number({std::abs(minutes) / 60, 2});
    if (minutes % 60 != 0) {
      out_ += ':';
      write_number({std::abs(minutes) % 60, 2});
    }
  }

  Timestamp time_;
  const TimeZone& zone_;
  CivilTime civil_;
  std::string& out_;
};

class FormatReader {
 public:
  explicit FormatReader(TimeScanner& in) : in_(in), civil_(in.civil) {}

  bool read(std::string_view format) {
    while (!format.empty()) {
      const Piece piece = take_piece(format);
      if (piece.letter == ' ') {
        in_.skip_spaces();
      } else if (!(piece.is_field ? read_field(piece.letter) : in_.take(piece.letter))) {
        return false;
      }
    }
    return true;
  }

  /// Applies the fields whose meaning depends on others.
  bool finish() {
    if (hours_past_noon_) {
      if (civil_.hour > 12) {
        return false;
      }
      civil_.hour = civil_.hour % 12 + *hours_past_noon_;
    }
    if (day_of_year_) {
      civil_.day = *day_of_year_;
      for (civil_.month = 1; civil_.month < 12 && civil_.day > month_length(); ++civil_.month) {
        civil_.day -= month_length();
      }
    }
    return true;
  }

 private:
  int month_length() const { return days_in_month(civil_.year, civil_.month); }

  bool read_field(char field) {
    int unused = 0;
    // clang-format off
    switch (field) {
      case 'Y': return in_.number(4, 4, civil_.year);
      case 'y': return read_short_year();
      case 'm': return in_.number(1, 2, civil_.month);
      case 'e': in_.skip_spaces(); [[fallthrough]];
      case 'd': return in_.number(1, 2, civil_.day);
      case 'j': return in_.number(1, 3, day_of_year_.emplace());
      case 'H': case 'I': return in_.number(1, 2, civil_.hour);
      case 'M': return in_.number(1, 2, civil_.minute);
      case 'S': return in_.number(1, 2, civil_.second);
      case 'f': case 'g': case 'n': return in_.fraction();
      case 'p': return read_half_of_day();
      case 's': return in_.epoch_seconds();
      case 'a': case 'A': return in_.weekday_name();
      case 'b': case 'B': case 'h': return in_.month_name();
      case 'u': case 'w': return in_.number(1, 1, unused);
      case 'z': case 'Z': return in_.zone();
      case '%': return in_.take('%');
      default: return !expansion_of(field).empty() && read(expansion_of(field));
    }
    // clang-format on
  }

  bool read_short_year() {
    constexpr int kFirstYearOfLastCentury = 69;
    if (!in_.number(2, 2, civil_.year)) {
      return false;
    }
    civil_.year += civil_.year < kFirstYearOfLastCentury ? 2000 : 1900;
    return true;
  }

  bool read_half_of_day() {
    hours_past_noon_ = in_.take_word("PM") ? 12 : 0;
    return hours_past_noon_ == 12 || in_.take_word("AM");
  }

  TimeScanner& in_;
  CivilTime& civil_;
  std::optional<int> hours_past_noon_;
  std::optional<int> day_of_year_;
};

}  // namespace

void check_time_format(std::string_view format) {
  for (std::string_view rest = format; !rest.empty();) {
    const std::string_view before = rest;
    const Piece piece = take_piece(rest);
    if (piece.is_field && kKnownFields.find(piece.letter) == std::string_view::npos) {
      fail(
          ErrorCode::kInvalidValue,
          "the time format {} has the unknown field {}; the usual ones are %Y %m %d %H %M %S %f %z",
          quoted_excerpt(format), quoted_excerpt(before.substr(0, before.size() - rest.size())));
    }
  }
}

bool names_year(std::string_view format) {
  while (!format.empty()) {
    const Piece piece = take_piece(format);
    if (piece.is_field && (piece.letter == 'Y' || piece.letter == 'y' || piece.letter == 's' ||
                           names_year(expansion_of(piece.letter)))) {
      return true;
    }
  }
  return false;
}

void append_time_as(Timestamp time, std::string_view format, const TimeZone& zone,
                    std::string& out) {
  FormatWriter(time, zone, out).write(format);
}

bool scan_by_format(std::string_view format, TimeScanner& in) {
  in.civil.year = kYearOfYearlessFormat;
  FormatReader reader(in);
  return reader.read(format) && reader.finish();
}

DayNumbers::DayNumbers(const CivilTime& civil) {
  namespace chrono = std::chrono;
  const chrono::sys_days day = chrono::year(civil.year) / civil.month / civil.day;
  const auto days_since_new_year = [](chrono::sys_days date, chrono::year year) {
    return static_cast<int>((date - chrono::sys_days(year / 1 / 1)).count());
  };
  weekday = static_cast<int>(chrono::weekday(day).c_encoding());
  day_of_year = days_since_new_year(day, chrono::year(civil.year)) + 1;

  // A week belongs to the year of its Thursday.
  const chrono::sys_days thursday = day + chrono::days(3 - (weekday + 6) % 7);
  const chrono::year year = chrono::year_month_day(thursday).year();
  iso_year = static_cast<int>(year);
  iso_week = days_since_new_year(thursday, year) / 7 + 1;
}

}  // namespace hermod
