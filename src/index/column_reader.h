#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/vector.h"
#include "index/row_mask.h"
#include "index/segment.h"

namespace hermod::index {

/// What a block's header says. Deleted rows still count.
struct BlockBounds {
  /// Keys, or labels. Empty if every row is NULL; everything for a kStored column.
  KeyRange keys;
  /// Rows that are not NULL.
  std::uint32_t value_count = 0;
};

/// The dictionary of a kLabels column, else null. It keeps the segment alive and holds on to the
/// terms that it has loaded, so open one for each query and share it between that query's readers.
std::shared_ptr<const Dictionary> open_dictionary(const SegmentPtr& segment, ColumnId column);

/// Reads one column of one segment, whatever its layout. Cheap to make. Borrows the segment.
/// One thread at a time. Damage is thrown as kDamagedData.
class ColumnReader {
 public:
  /// `type` is the column's type in the schema. Given the column's dictionary, the reader returns
  /// labelled vectors; without it, flat ones.
  ColumnReader(const Segment& segment, ColumnId column, Type type,
               std::shared_ptr<const Dictionary> dictionary = nullptr);
  ColumnReader(ColumnReader&&) noexcept;
  ColumnReader& operator=(ColumnReader&&) noexcept;
  ~ColumnReader();

  BlockBounds bounds(BlockNumber block);

  /// The selected rows of a block. This is the call for scans.
  Vector read(BlockNumber block, const Selection& rows);
  /// Any rows in any order, though rising order is fastest. This is the call for a query's
  /// winners: the text that it decompresses stays in the block cache.
  Vector fetch(std::span<const RowNumber> rows);

  /// The keys or labels of a whole block into kBlockRows slots, for kernels that need no vector.
  /// Returns the rows that have one; the other slots are 0. Not for kStored columns.
  RowMask read_keys(BlockNumber block, OrderedKey* keys);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hermod::index
