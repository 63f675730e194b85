#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/type.h"
#include "ingest/row/converter.h"

namespace hermod::ingest {

/// What the values of a field without a column have in common, from which its type is chosen.
class Profile {
 public:
  /// The value is not NULL.
  void observe(const Scalar& value, Converter& converter);

  bool is_empty() const { return values_ == 0; }
  /// The narrowest type that holds every value. The name tells prose from labels.
  Type type_for(std::string_view name) const;
  /// Whether most values are dates, or epochs too large to be mere durations or counts.
  bool holds_times() const { return times_ * 2 >= values_ && times_ > 0; }
  /// Whether most are dates like 03/04/2026, which only a format can settle.
  bool holds_ambiguous_dates() const { return ambiguous_dates_ * 2 > values_; }
  /// In quotes, a value that keeps mostly numbers or dates from having their type. Else empty.
  std::string_view misfit() const;

 private:
  void observe_time(const Scalar& value, const Converter& converter);
  bool looks_like_prose() const;

  // How many values are, or could be held as, each of these.
  std::uint64_t values_ = 0;
  std::uint64_t strings_ = 0;
  std::uint64_t booleans_ = 0;
  std::uint64_t integers_ = 0;
  std::uint64_t whole_numbers_ = 0;
  std::uint64_t doubles_ = 0;
  std::uint64_t times_ = 0;
  std::uint64_t evident_times_ = 0;
  std::uint64_t ambiguous_dates_ = 0;
  /// Counted only while every value is one.
  std::uint64_t addresses_ = 0;

  /// The first value that is no number, time or code of digits.
  std::string first_word_;

  std::uint64_t bytes_ = 0;
  std::uint64_t spaces_ = 0;
};

}  // namespace hermod::ingest
