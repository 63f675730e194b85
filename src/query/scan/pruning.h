#pragma once

#include <span>
#include <vector>

#include "query/expression/expression.h"
#include "query/scan/scan_request.h"

namespace hermod::query {

/// The segments whose partition and footer leave room for a row that passes all the conditions,
/// in the order in which a scan takes them. Reads nothing.
std::vector<const table::SegmentEntry*> segments_to_scan(const ScanRequest& request,
                                                         std::span<const ExpressionPtr> conditions);

}  // namespace hermod::query
