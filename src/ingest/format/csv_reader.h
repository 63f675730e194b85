#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/arena.h"
#include "base/buffer.h"
#include "ingest/format/lines.h"

namespace hermod::ingest {

/// Reads the records of RFC 4180, ending in LF, CRLF or CR. A quote inside a bare cell is text.
class CsvReader {
 public:
  /// The text is followed by kBufferPadding readable bytes.
  CsvReader(std::string_view text, char separator);

  /// Moves to the next record, which may be blank. False at the end.
  bool next();

  const Record& record() const { return record_; }
  /// Without their quotes. They last until the next record.
  std::span<const std::string_view> cells() const { return cells_; }
  /// Whether a cell had to be copied, and so is not a part of the text.
  bool has_copies() const { return has_copies_; }
  /// The number of cells up to the last that holds more than spaces.
  std::size_t extent() const;
  /// Whether a quote was opened and not closed. The record is then the rest of that line.
  bool is_broken() const { return is_broken_; }
  /// Whether more text could have closed that quote.
  bool ran_out() const { return ran_out_; }
  /// The text after this record, and its first line.
  Record rest() const { return {{next_, end_}, line_}; }

 private:
  /// Each adds the record's cells and returns its end. The first gives up, with null, at a quote.
  const char* read_bare_cells();
  const char* read_any_cells();
  const char* end_of_bare_cell(const char* at) const;
  /// Each adds a cell and returns the separator or line end after it.
  const char* read_bare_cell(const char* at);
  const char* read_quoted_cell(const char* quote);
  std::string_view without_doubled_quotes(std::string_view text);

  const char* next_;
  const char* end_;
  char separator_;
  std::uint64_t line_ = 1;
  Record record_;
  Buffer<std::string_view> cells_;
  Arena unescaped_;
  bool has_copies_ = false;
  bool is_broken_ = false;
  bool ran_out_ = false;
};

/// Line ends as CsvReader counts them.
std::uint64_t count_csv_lines(std::string_view text);

}  // namespace hermod::ingest
