#pragma once

#include <span>
#include <vector>

#include "index/segment.h"
#include "table/ids.h"
#include "table/snapshot.h"

namespace hermod::table {

/// The rows of a segment, deleted or not, whose ids are among some rising ones. Rising.
std::vector<index::RowNumber> locate_rows(const index::Segment& segment,
                                          std::span<const RowId> ids);

/// Gives the entry a new set of deleted rows, if it has any of these rising ids.
void delete_by_id(SegmentEntry& entry, std::span<const RowId> ids);

}  // namespace hermod::table
