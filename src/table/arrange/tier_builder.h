#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "sort/sampler.h"
#include "table/arrange/job.h"
#include "table/arrange/stash.h"
#include "table/segments/segment_list.h"

namespace hermod::table {

/// A range partition in bounded memory: deals rows out by shard, partition and tier, and then
/// builds the segments of each such place on disk. A table with no tiers has just the first two.
class TierBuilder {
 public:
  /// Borrows all but the boundaries.
  TierBuilder(Environment& environment, SegmentList& segments, const TableDefinition& definition,
              sort::Boundaries boundaries, const ArrangeJob& job);

  /// Any thread may call. Pieces count as having come in the order of their `turn`.
  void add(const Piece& piece, std::uint64_t turn);
  /// Call it once, last. The segments are durable, and in no snapshot.
  std::vector<SegmentEntry> build();

 private:
  /// Shard, tier and partition.
  using Place = std::tuple<std::uint32_t, std::size_t, bool, std::int64_t, std::string>;

  /// The rows of one place, or of one of its segments.
  struct Pile {
    SegmentEntry entry;
    std::multimap<std::uint64_t, Stash::Receipt> parts;
    std::uint64_t rows = 0;
    std::size_t bytes = 0;

    void add(std::uint64_t turn, Stash::Receipt part);
  };

  void put(const Piece& piece, std::size_t range, DoclistPtr rows, std::uint64_t turn);
  void cut_into_segments(Pile pile, std::vector<Pile>& planned);
  SegmentEntry build_segment(Pile pile);

  Environment& environment_;
  SegmentList& segments_;
  const TableDefinition& definition_;
  const sort::Boundaries boundaries_;
  const ArrangeJob& job_;

  MemoryBudget stash_memory_;
  Stash stash_;
  std::mutex mutex_;
  std::map<Place, Pile> piles_;
};

}  // namespace hermod::table
