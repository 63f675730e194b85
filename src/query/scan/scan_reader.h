#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/vector.h"
#include "index/column_reader.h"
#include "index/row_mask.h"
#include "query/scan/table_scan.h"

namespace hermod::query {

/// One worker's cursor over a TableScan, one segment at a time. Blocks may come in any order;
/// rising is fastest. A `column` is a position among the scan's output columns.
class ScanReader {
 public:
  explicit ScanReader(TableScan& scan);
  ~ScanReader();

  /// Free if the segment is already open. Reads nothing: each column is opened on first use.
  void open(SegmentIndex segment);
  SegmentIndex segment() const;

  /// The block's rows that are not deleted and pass the whole filter. Counts the block as scanned.
  index::RowMask matches(index::BlockNumber block);
  /// The same among `rows` alone, for a caller that has a cheaper test of its own.
  void keep_matches(index::BlockNumber block, index::RowMask& rows);
  /// matches() as a list, valid until the next call.
  const index::Selection& select(index::BlockNumber block);

  /// For bounds() and read_keys(). Valid until another segment is opened.
  index::ColumnReader& column(std::size_t column);
  /// Labelled, with the scan's dictionary, where the segment has labels.
  Vector read(std::size_t column, index::BlockNumber block, const index::Selection& rows) {
    return this->column(column).read(block, rows);
  }
  /// Every output column.
  Batch read_all(index::BlockNumber block, const index::Selection& rows);

  /// The rows of the blocks examined since the last call.
  std::uint64_t take_rows_scanned();

 private:
  struct Residual;
  struct State;

  void apply(Residual& residual, index::BlockNumber block, index::RowMask& rows);

  std::unique_ptr<State> state_;
};

}  // namespace hermod::query
