#pragma once

#include "query/operator/window/partitions.h"

namespace hermod::query {

/// The aggregate over each row's frame. A row costs the logarithm of its frame's size, in merges
/// of the states that GROUP BY uses.
Vector aggregate_frames(const WindowCall& call, const WindowPartitions& partitions,
                        QueryContext& context);

}  // namespace hermod::query
