#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/conversion.h"
#include "base/time_parser.h"
#include "ingest/row/scalar.h"

namespace hermod::ingest {

/// Turns scalars into the slots of columns, when nothing is lost.
class Converter {
 public:
  /// `now` gives a year to times that have none.
  Converter(TimeParser times, Timestamp now) : times_(std::move(times)), now_(now) {}

  /// Cells may then be numbers as spreadsheets show them, such as `1.234,5` under a comma.
  void set_decimal_mark(char mark) { decimal_mark_ = mark; }
  bool has_decimal_commas() const { return decimal_mark_ == ','; }

  /// The type is not a string.
  std::optional<std::int64_t> to_slot(Type type, const Scalar& value) {
    if (type == Type::kBigint) {
      if (const std::optional<std::int64_t> number = parse_bigint(value.text)) {
        return number;
      }
    } else if (type == Type::kDouble && !has_decimal_commas()) {
      if (const std::optional<double> number = parse_double(value.text)) {
        return std::bit_cast<std::int64_t>(*number);
      }
    }
    return convert_any_spelling(type, value);
  }

  /// The value as JSON would spell it, if it is a number. It lasts until the next call.
  std::string_view plain_number(const Scalar& value);
  ParsedTime to_time(const Scalar& value) const;
  bool has_time_format() const { return times_.has_format(); }

  /// Why `to_slot` gave nothing.
  std::string describe_failure(Type type, const Scalar& value) const;

 private:
  std::optional<std::int64_t> convert_any_spelling(Type type, const Scalar& value);

  TimeParser times_;
  Timestamp now_;
  char decimal_mark_ = 0;
  std::string number_;
};

}  // namespace hermod::ingest
