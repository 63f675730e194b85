#pragma once

#include <cstddef>

#include "query/order/order_job.h"
#include "query/order/stored_order.h"
#include "query/order/strategy.h"

namespace hermod::query {

// Each pushes the job's wanted rows into the sink. Rows that tie come in the order of the scan or
// of an ordered input, except that segments read backwards give them backwards.

/// top-n over any operator. The wanted ranks must end.
void push_top_of_input(const OrderJob& job, const Sink& sink);
/// top-n over a scan, which is read in the order of its bounds.
void push_top_of_scan(const OrderJob& job, const Sink& sink);

/// merge-runs or index-order if the segments have all the keys in order, else ordered-prefix.
void push_merged_segments(const OrderJob& job, const StoredOrder& stored, const Sink& sink);

struct SortOutcome {
  OrderStrategy strategy = OrderStrategy::kParallelSort;
  std::size_t spilled_runs = 0;
};

/// group-sort, parallel-sort or external-sort. The rows themselves have the last word on which.
SortOutcome push_sorted(const OrderJob& job, OrderStrategy planned, const Sink& sink);

/// The plain way, which the others are tested against. It does not spill.
void push_comparison_sorted(const OrderJob& job, const Sink& sink);

}  // namespace hermod::query
