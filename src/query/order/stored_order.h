#pragma once

#include <cstddef>
#include <optional>

#include "query/order/order_job.h"
#include "query/order/segment_stream.h"

namespace hermod::query {

/// How much of a job's order every segment of its scan has already.
struct StoredOrder {
  /// So many leading keys; at least one.
  std::size_t keys = 0;
  Travel travel = Travel::kForward;
  /// For the rows read ahead in all the segments whose keys overlap.
  std::size_t merge_bytes = 0;
};

std::optional<StoredOrder> find_stored_order(const OrderJob& job);

}  // namespace hermod::query
