#pragma once

#include <vector>

#include "sort/sampler.h"
#include "table/arrange/job.h"
#include "table/segments/segment_list.h"

namespace hermod::table {

enum class RebuildScope {
  /// Cuts new tiers, and rewrites every row.
  kWhole,
  /// Only deals the rows that have no tier into the present ones, if those stay about even.
  kWhatIsNeeded,
};

/// Which segments to rewrite, and the boundaries that all shards share.
struct RebuildPlan {
  sort::Boundaries boundaries;
  std::vector<SegmentEntry> inputs;
};

/// Whether some rows have no tier, or the tiers overlap.
bool needs_rebuild(const Snapshot& snapshot);

/// Samples the segments that are not in RAM.
RebuildPlan plan_rebuild(const Snapshot& snapshot, RebuildScope scope);

/// Sorts the inputs into tiers while writes and queries go on. Each partition of each shard is
/// switched by itself, so that the disk never holds more than a few of them twice, and a rebuild
/// that is stopped keeps what it has done. Merges must be held.
void rebuild_tiers(Environment& environment, SegmentList& segments, RebuildPlan plan,
                   const ArrangeJob& job);

}  // namespace hermod::table
