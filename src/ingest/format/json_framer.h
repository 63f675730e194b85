#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ingest/format/lines.h"

namespace hermod::ingest {

/// Finds the rows of a JSON text without parsing them: lines, pretty objects, or the elements of
/// arrays. What has no proper end is taken to the end of its line, so its neighbours are unharmed.
class JsonFramer {
 public:
  explicit JsonFramer(std::string_view text) : text_(text) {}

  /// The next row, found by its brackets.
  std::optional<Record> next();

  /// The next line if it begins and ends like an object. It is then nearly always one row, which
  /// parsing proves faster than counting brackets would. Follow it with `take` or with `next`.
  std::optional<Record> guess();
  void take(const Record& guessed) { position_ += guessed.text.size(); }
  /// Moves past further rows, each on a line of its own, that the caller has read.
  void skip(std::size_t bytes, std::uint64_t lines) {
    position_ += bytes;
    line_ += lines;
  }

  /// Whether the last row was an element of an array that has not been closed since.
  bool in_array() const { return in_array_; }
  /// Whether the text ended before the last row did.
  bool ran_out() const { return ran_out_; }
  std::uint64_t line() const { return line_; }

 private:
  /// Moves to the start of the next row, if there is one.
  bool skip_to_row();
  bool opens_array_of_rows() const;
  std::size_t end_of_line() const { return std::min(text_.find('\n', position_), text_.size()); }
  std::optional<std::size_t> end_of_value();

  std::string_view text_;
  std::size_t position_ = 0;
  std::uint64_t line_ = 1;
  bool in_array_ = false;
  bool ran_out_ = false;
};

}  // namespace hermod::ingest
