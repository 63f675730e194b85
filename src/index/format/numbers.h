#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "index/format/number_block.h"
#include "index/format/row_values.h"
#include "index/format/sections.h"
#include "index/segment.h"

namespace hermod::index {

// A column of numbers is an array of NumberHeader, one for each block that has a value, and the
// blocks' bytes. It holds the values of a number column, and the labels or places of strings.

struct WrittenNumbers {
  proto::Numbers description;
  std::vector<KeyRange> block_keys;
};

WrittenNumbers write_numbers(Type type, const ValueRows& rows, std::span<const std::int64_t> slots,
                             SectionWriter& file);

/// The keys of BIGINT bounds once their column is a DOUBLE.
inline KeyRange widened(KeyRange keys) {
  return {key_of_double(static_cast<double>(keys.min)),
          key_of_double(static_cast<double>(keys.max))};
}

/// Reads the numbers of a column. Borrows the segment. One thread at a time.
class NumberReader {
 public:
  /// `type` is the column's type in the schema: a stored BIGINT may be read as a DOUBLE.
  NumberReader(const Segment& segment, const proto::Column& column, Type type);

  /// With a value_count of 0 if the block has no value. Valid until a call for another block.
  const NumberHeader& header(BlockNumber block) {
    if (block != block_) {
      load_header(block);
    }
    return header_;
  }
  /// The rows that have a value.
  RowMask present(BlockNumber block);

  /// These fill exactly rows.size() elements, with 0 for a NULL, and return whether there may be
  /// one.
  bool read(BlockNumber block, const Selection& rows, std::int64_t* slots);
  bool read_labels(BlockNumber block, const Selection& rows, std::uint32_t* labels);
  /// Fills kBlockRows elements, with 0 where there is no value, and returns present().
  RowMask read_slots(BlockNumber block, std::int64_t* slots);
  RowMask read_keys(BlockNumber block, OrderedKey* keys);
  std::optional<std::int64_t> slot_at(RowNumber row);

  /// Removes the rows whose key is NULL or outside the range.
  void keep_in_range(BlockNumber block, KeyRange range, RowMask& rows);

 private:
  std::uint32_t rows_in(BlockNumber block) const {
    return std::min(kBlockRows, row_count_ - block * kBlockRows);
  }
  bool is_full(BlockNumber block) { return header(block).value_count == rows_in(block); }
  /// For a column in which some blocks have no value, and so no header.
  std::optional<std::uint32_t> header_index(BlockNumber block) const;
  void load_header(BlockNumber block);
  /// The block must have a value.
  const NumberBlock& open(BlockNumber block);

  std::string_view occupied_blocks_;
  std::uint32_t row_count_;
  Type stored_;
  Type wanted_;
  SectionCursor headers_;
  SectionCursor blocks_;

  BlockNumber block_ = ~BlockNumber{0};
  /// The one after the block that was opened last.
  BlockNumber next_in_scan_ = ~BlockNumber{0};
  NumberHeader header_;
  std::optional<NumberBlock> opened_;
  /// Of the opened block, if it has NULLs.
  RowMask present_;
};

}  // namespace hermod::index
