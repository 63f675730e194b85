#pragma once

#include <vector>

#include "table/arrange/job.h"
#include "table/arrange/stash.h"
#include "table/segments/segment_list.h"

// A table that is defined by a query holds one run of it, a generation, and keeps the one before.
namespace hermod::table {

/// The rows of a generation on their way to becoming segments.
class NewGeneration {
 public:
  /// Runs the table's query. Borrows the environment and the job.
  NewGeneration(Environment& environment, const TableDefinition& definition, const QueryRunner& run,
                const ArrangeJob& job);

  /// Sorts the rows into tiers. The segments are durable, and in no snapshot. Call it once, with
  /// merges held.
  std::vector<SegmentEntry> build(SegmentList& segments);

 private:
  sort::Boundaries cut_tiers(const TableDefinition& definition);

  Environment& environment_;
  const ArrangeJob& job_;
  MemoryBudget memory_;
  Stash stash_;
  std::vector<Stash::Receipt> chunks_;
  /// For a tiered table, the scores of each chunk: all that sampling has to read.
  std::vector<Stash::Receipt> scores_;
  std::uint64_t row_count_ = 0;
};

// Each replaces all segments that are not in RAM, in one swap. Merges must be held.

void switch_generation(SegmentList& segments, const SegmentList::Lock& lock,
                       const std::vector<SegmentEntry>& fresh, std::int64_t now);
/// Gives up the present generation. Throws kBadRequest if none is kept from before.
void restore_generation(SegmentList& segments, const SegmentList::Lock& lock, std::int64_t now);

}  // namespace hermod::table
