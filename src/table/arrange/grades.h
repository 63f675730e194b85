#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "base/doclist.h"
#include "sort/sampler.h"
#include "table/snapshot.h"

namespace hermod::table {

/// A score as an integer that is smaller the better the score is. NULL is the worst.
using Grade = OrderedKey;

/// The grade of each row.
std::vector<Grade> grades_of(const Doclist& rows, const Tiering& tiering);

/// How many rows a sample should have.
std::size_t sample_size(const Tiering& tiering);

/// The grades of a sample of the segments' live rows. It stands for all shards: a hash of the key
/// gives each the same scores, so the sample comes from one shard if that has enough rows.
std::vector<Grade> sample_grades(std::span<const SegmentEntry> segments,
                                 const TableDefinition& definition);

/// Whether some score in a later tier ties with or beats one in an earlier.
bool tiers_overlap(std::span<const SegmentEntry> segments, const TableDefinition& definition);

/// The boundaries that the tiered segments keep to. None if there are no such segments, or if
/// their tiers overlap, as after a rebuild that was stopped halfway.
std::optional<sort::Boundaries> present_boundaries(std::span<const SegmentEntry> segments,
                                                   const TableDefinition& definition);

}  // namespace hermod::table
