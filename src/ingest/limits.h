#pragma once

#include <cstddef>

namespace hermod::ingest {

/// One request's body, after decompression. It is held in memory and written as a whole.
inline constexpr std::size_t kMaxBodyBytes = std::size_t{100} << 20;
/// One row, as it stands in the input.
inline constexpr std::size_t kMaxRowBytes = std::size_t{16} << 20;
/// Objects and arrays inside one another. Decoders recurse this deep.
inline constexpr int kMaxNesting = 100;
/// A field's name, with those of the objects around it.
inline constexpr std::size_t kMaxNameBytes = 1024;
/// Further fields of a table are kept as JSON in its `_extra` column.
inline constexpr std::size_t kMaxColumns = 2000;
/// The cells of one CSV record. A spreadsheet holds 16,384.
inline constexpr std::size_t kMaxCsvCells = 100'000;
/// A reply lists this many errors. `_rejects` has them all.
inline constexpr std::size_t kMaxReportedErrors = 100;

}  // namespace hermod::ingest
