#pragma once

#include <optional>
#include <span>

#include "base/vector.h"
#include "query/aggregate/aggregate_call.h"
#include "query/scan/table_scan.h"

namespace hermod::query {

/// The one row of ungrouped calls over a scan, if it can be had without reading a value: `count(*)`
/// under any filter, and `count`, `min` and `max` of columns where the footers are exact.
std::optional<Batch> totals_without_values(TableScan& scan, std::span<const AggregateCall> calls);

/// The same row as a partial.
Batch states_of(const Batch& totals, std::span<const AggregateCall> calls);

}  // namespace hermod::query
