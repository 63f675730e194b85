#pragma once

#include <functional>
#include <vector>

#include "base/vector.h"
#include "index/write/segment_sinks.h"

namespace hermod::index {

/// Writes the sections of a new segment's copy for one index, and returns the footer that names
/// them. Rows that tie lie in the order that they have in the segment.
proto::SegmentFooter write_sorted_copy(const CoveringIndex& index, const InputRows& rows,
                                       const SegmentTarget& target, SegmentSinks& files);

}  // namespace hermod::index
