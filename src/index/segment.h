#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/ordered_key.h"
#include "base/schema.h"
#include "index/covering_index.h"
#include "index/row_mask.h"
#include "storage/paged_file.h"

namespace hermod::proto {
class Column;
class SegmentFooter;
}  // namespace hermod::proto

namespace hermod::index {

/// Names a text file within its table.
using TextFileId = std::uint64_t;
using TextFileOpener = std::function<storage::PagedFilePtr(TextFileId)>;

/// Bounds the memory of a merge and keeps offsets within a column to 32 bits.
inline constexpr std::uint32_t kMaxSegmentRows = 1U << 23;

/// How a segment holds a column. The writer chooses from the data.
enum class Layout {
  kAbsent,   ///< Every row is NULL.
  kNumbers,  ///< All types but strings.
  kLabels,   ///< VARCHAR, as ranks in a sorted dictionary.
  kStored,   ///< TEXT and nearly unique VARCHAR, by row in a text file.
};

/// What the footer says of a column. Deleted rows still count.
struct ColumnSummary {
  Layout layout = Layout::kAbsent;
  /// Rows that are not NULL.
  std::uint32_t value_count = 0;
  /// The least and greatest key or label. Meaningless for kStored.
  KeyRange keys;
};

/// An immutable set of rows: one segment file, and the text files that it points into.
/// Opening reads the footer alone. Any thread may call.
class Segment {
 public:
  /// Asks `open_text_file` once for each text file that the footer names, and keeps the results.
  /// Throws kDamagedData.
  Segment(storage::PagedFilePtr file, const TextFileOpener& open_text_file);
  ~Segment();

  std::uint32_t row_count() const { return row_count_; }
  BlockNumber block_count() const { return blocks_for(row_count_); }
  std::uint32_t rows_in(BlockNumber block) const {
    return std::min(kBlockRows, row_count_ - block * kBlockRows);
  }
  /// The order that the rows lie in; ties lie in the order of their arrival.
  const std::vector<SortColumn>& order() const { return order_; }

  /// `type` is the column's type in the schema, which may be wider than the stored one.
  ColumnSummary summary(ColumnId column, Type type) const;
  /// The columns that have a value, rising.
  std::vector<ColumnId> columns() const;

  /// The same rows in the order of an index, with its columns and kCopyPlaceColumn. Null if the
  /// segment was written without that index.
  std::shared_ptr<const Segment> copy_for(const CoveringIndex& index) const;
  const std::vector<std::shared_ptr<const Segment>>& copies() const { return copies_; }

  const storage::PagedFilePtr& file() const { return file_; }
  /// Rising.
  const std::vector<TextFileId>& text_file_ids() const { return text_file_ids_; }
  const storage::PagedFilePtr& text_file(TextFileId id) const;
  /// What the open segment keeps in memory, apart from files in RAM.
  std::size_t footer_bytes() const { return footer_bytes_; }

  /// For the readers of this folder. Null if the column is absent.
  const proto::Column* find(ColumnId column) const;

 private:
  /// A copy, which lies in its owner's files.
  Segment(const Segment& owner, proto::SegmentFooter&& footer);
  void read_footer();

  storage::PagedFilePtr file_;
  std::unique_ptr<proto::SegmentFooter> footer_;
  std::uint32_t row_count_ = 0;
  std::size_t footer_bytes_ = 0;
  std::vector<SortColumn> order_;
  std::vector<TextFileId> text_file_ids_;
  std::vector<storage::PagedFilePtr> text_files_;
  std::vector<std::shared_ptr<const Segment>> copies_;
};

using SegmentPtr = std::shared_ptr<const Segment>;

}  // namespace hermod::index
