#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "index/segment_writer.h"
#include "index/write/segment_sinks.h"

namespace hermod::index {

/// One segment of a merge, and what becomes of it.
struct MergeSource {
  const Segment& segment;
  RowMap places;
  /// Its live rows keep their order among themselves.
  bool is_in_order = true;
  /// The new segment points into its text files instead of copying from them.
  bool keeps_text = false;
};

struct MergePlan {
  std::vector<MergeSource> sources;
  std::uint32_t row_count = 0;
  const SegmentTarget& target;
};

proto::Column merge_values(const MergePlan& plan, ColumnId column, SegmentSinks& files);
proto::Terms merge_words(const MergePlan& plan, ColumnId column, SegmentSinks& files);

}  // namespace hermod::index
