#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/format/lines.h"
#include "ingest/write_options.h"

namespace hermod::ingest {

/// How much of a text's start settles its dialect.
inline constexpr std::size_t kDialectSampleBytes = 64 << 10;

/// How one CSV text is written.
struct CsvDialect {
  char separator = ',';
  char decimal = '.';
  /// Whether a space follows each separator, as when people type.
  bool is_padded = false;
  /// Distinct, and none is empty.
  std::vector<std::string> names;
  /// Empty if the `columns` option stands in for it.
  Record header;
  /// All after the header.
  Record rows;
  /// The guesses that may be wrong, each with the option that settles it.
  std::vector<std::string> warnings;
};

/// Works out what the options leave open. The text is followed by kBufferPadding readable bytes.
/// Throws kBadRequest if the header cannot be read.
CsvDialect find_dialect(std::string_view text, const WriteOptions& options);

}  // namespace hermod::ingest
