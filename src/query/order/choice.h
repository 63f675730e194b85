#pragma once

#include <optional>

#include "query/order/order_job.h"
#include "query/order/stored_order.h"
#include "query/order/strategy.h"

namespace hermod::query {

struct OrderChoice {
  OrderStrategy strategy = OrderStrategy::kParallelSort;
  /// For merge-runs, ordered-prefix and index-order.
  std::optional<StoredOrder> stored;
};

/// The cheapest strategy that the data and the budget allow, or the one that the context forces.
OrderChoice choose_strategy(const OrderJob& job);

}  // namespace hermod::query
