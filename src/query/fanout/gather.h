#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "query/aggregate/aggregate.h"
#include "query/order/order.h"
#include "query/scan/scan_request.h"

namespace hermod::query {

struct Spread;

/// A scan of a table whose shards are on several nodes, and the operators that can be had of it.
/// Each leaves to those nodes what they can compute, and does the rest on this one.
class SpreadScan {
 public:
  /// The request's snapshot has this node's shards.
  SpreadScan(std::shared_ptr<const Spread> spread, ScanRequest request, QueryContext& context);

  OperatorPtr rows() const;
  /// make_order() over rows().
  OperatorPtr ordered(OrderRequest request) const;
  /// Partials, in which a group may come several times. The request is over `inputs`, and they are
  /// over the scan's columns.
  OperatorPtr partial_groups(std::vector<ExpressionPtr> inputs,
                             const AggregateRequest& request) const;

 private:
  OperatorPtr ordered_in_two_phases(OrderRequest request, std::uint64_t count) const;

  const std::shared_ptr<const Spread> spread_;
  const ScanRequest request_;
  QueryContext& context_;
  /// How many of the conditions, from the first, other nodes can test.
  const std::size_t travelling_conditions_;
};

/// Of all its shards.
std::uint64_t live_rows_of(const Spread& spread);

}  // namespace hermod::query
