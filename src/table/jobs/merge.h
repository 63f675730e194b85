#pragma once

#include <functional>
#include <span>
#include <vector>

#include "index/segment_writer.h"
#include "table/jobs/merge_policy.h"
#include "table/segments/segment_list.h"

namespace hermod::table {

/// Segments in RAM are merged only while that takes a moment. So a bulk load's never are.
inline constexpr std::uint32_t kMaxRamMergeRows = 1 << 17;
/// Larger segments would make no query faster, and every rewrite slower.
inline constexpr std::uint32_t kMaxDiskMergeRows = 1 << 22;

MergeLimits merge_limits(const Environment& environment, Phase phase);
std::vector<SegmentSize> sizes_of(std::span<const SegmentEntry> segments);
SegmentRun run_of(const SegmentRun& group, MergeRange range);
std::size_t memory_to_merge(std::span<const SegmentEntry> inputs);

/// A merged segment that is made, in RAM if its inputs are and else on disk, but not yet in a
/// snapshot.
class Merge {
 public:
  /// The output's columns have the types that `definition` gives them. `checkpoint` is called now
  /// and then, and may throw to abandon the work.
  Merge(
      Environment& environment, SegmentList& segments, const TableDefinition& definition,
      SegmentRun inputs, const Workers& workers, std::function<void()> checkpoint = [] {});

  const SegmentEntry& output() const { return output_; }
  /// Puts the output in the place of the inputs, with the deletes that came while it was made.
  void apply_to(Snapshot& snapshot) const;

 private:
  SegmentRun inputs_;
  std::vector<index::RowMap> maps_;
  SegmentEntry output_;
};

}  // namespace hermod::table
