#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "table/snapshot.h"

namespace hermod::table {

inline constexpr std::size_t kLeastMergeInputs = 5;

/// Neighbouring segments of one shard, partition and tier, oldest first.
using SegmentRun = std::vector<SegmentEntry>;

/// The segments in `phase`, divided into those that may be merged with each other. Remote ones
/// count as on disk.
std::vector<SegmentRun> merge_groups(std::span<const SegmentEntry> segments, Phase phase);
/// The stretches of such groups whose segments are all in exactly this phase.
std::vector<SegmentRun> runs_in(std::span<const SegmentEntry> segments, Phase phase);

/// What a policy needs to know of a segment.
struct SegmentSize {
  std::uint32_t live_rows = 0;
  std::uint32_t deleted_rows = 0;
  /// What merging it takes.
  std::size_t memory = 0;
};

struct MergeLimits {
  std::uint32_t rows = 0;
  std::size_t memory = 0;
};

/// Segments `first` to `first + count - 1` of a group.
struct MergeRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// The merge that is most worth its while, or an empty range. It takes at least five segments, of
/// which none has over a third of the rows, so a row is rewritten at most once each time that its
/// segment triples. Failing that, it takes one segment that has lost a third of its rows.
MergeRange choose_merge(std::span<const SegmentSize> group, MergeLimits limits);

/// Covers the group with as few ranges as the limits allow.
std::vector<MergeRange> pack(std::span<const SegmentSize> group, MergeLimits limits);

}  // namespace hermod::table
