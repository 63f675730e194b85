#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "base/doclist.h"
#include "base/schema.h"
#include "base/thread_pool.h"
#include "index/row_set.h"
#include "index/segment.h"
#include "storage/file.h"

namespace hermod::index {

/// What to write, and where. Nothing is synced here.
struct SegmentTarget {
  const Schema& schema;
  /// The order of the new rows. Empty keeps the order of the input.
  std::span<const SortColumn> order;
  storage::ByteSink& segment_file;
  /// Gets no byte unless the new segment has text of its own, which it then names by this id.
  storage::ByteSink& text_file;
  TextFileId text_file_id = 0;
  Workers workers;
  /// Called now and then, from any worker. It may throw to abandon the work.
  std::function<void()> checkpoint = [] {};
  /// The segment gets a sorted copy for each. None names a TEXT column.
  std::span<const CoveringIndex> indexes;
};

/// Where each input row went, or kDroppedRow.
using RowMap = Buffer<RowNumber>;
inline constexpr RowNumber kDroppedRow = std::numeric_limits<RowNumber>::max();

/// Indexes 1 to kMaxSegmentRows rows, with under 4 GiB of strings in any column. Returns the new
/// place of each row, numbered through the doclists. Working memory is about the doclists' size.
RowMap build_segment(std::span<const Doclist* const> doclists, const SegmentTarget& target);

struct MergeInput {
  const Segment& segment;
  /// Rows to leave out. Nothing of them, text included, is in the files of the result.
  const RowSet& deleted;
};

/// Makes one segment of the 1 to kMaxSegmentRows live rows of several, oldest first. Inputs that
/// are in the target's order are merged, others sorted. No text is tokenised again, and the result
/// points into the inputs' text files unless they are tiny or hold deleted rows.
/// Returns a map for each input.
std::vector<RowMap> merge_segments(std::span<const MergeInput> inputs, const SegmentTarget& target);

/// A BIGINT column whose values become `first`, `first + 1` and so on, by row.
struct Renumbering {
  ColumnId column = 0;
  std::int64_t first = 0;
};

/// Writes a segment of another table again, with all its text in the target's text file. Nothing is
/// decoded, so it keeps its order and its sorted copies. The renumbered column may be absent.
void copy_segment(const Segment& source, Renumbering renumbering, const SegmentTarget& target);

/// About how much memory merge_segments needs on one worker.
std::size_t merge_memory(std::span<const MergeInput> inputs);

}  // namespace hermod::index
