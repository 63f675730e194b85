#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ingest/row/uniform_rows.h"

namespace hermod::ingest {

/// The text that stands between the values of one line of JSON. Lines from one program mostly
/// differ in their values alone, and such a line is read by comparing the rest with this one's.
/// Values with escapes or exponents, and arrays, are left to the parser.
class JsonShape {
 public:
  /// `input` is valid UTF-8, followed by kBufferPadding readable bytes.
  JsonShape(std::string_view input, RowBuilder& rows) : input_(input), rows_(rows), run_(rows) {}

  /// What read_after() took.
  struct Lines {
    std::size_t bytes = 0;
    std::uint64_t count = 0;
  };

  /// Adds the lines after `line` for as long as they have its shape, or that of an earlier line
  /// if it has none. `line` is the last row that the parser has added.
  Lines read_after(const Record& line);

 private:
  void learn(std::string_view line);
  Lines read_lines(const Record& line);
  /// Fills `values` from the text at `at`, and returns its end; null if it has another shape.
  const char* read_line(const char* at, Scalar* values) const;

  std::string_view input_;
  RowBuilder& rows_;
  UniformRows run_;
  std::string_view line_end_;
  /// What comes before each value, and after the last. Empty until a shape is known.
  std::vector<std::string_view> between_;
  /// Where shapes keep changing, trying is put off for longer and longer.
  std::uint32_t pause_ = 0;
  std::uint32_t lines_to_wait_ = 0;
};

}  // namespace hermod::ingest
