#pragma once

#include <optional>
#include <vector>

#include "query/order/narrowing.h"
#include "query/order/row_shape.h"
#include "sort/batch_stream.h"

namespace hermod::query {

enum class Travel { kForward, kBackward };

/// The segments whose footers allow rows in the part, in the order of the scan.
std::vector<SegmentIndex> segments_in(TableScan& scan, const ScanPart& part);

/// The matching rows of some segments that are in a part of the scan, in the order in which they
/// lie or in its reverse. Reads on several workers, with readers of its own, and nothing before it
/// is first asked. Borrows the scan, the part and the shape.
sort::BatchStreamPtr stream_segments(TableScan& scan, std::vector<SegmentIndex> segments,
                                     Travel travel, const ScanPart& part, const RowShape& shape);

}  // namespace hermod::query
