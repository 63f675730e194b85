#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "query/aggregate/aggregate.h"
#include "query/order/order.h"
#include "query/scan/scan_request.h"

namespace hermod::query {

/// What each node makes of its own shards. The results of any two nodes merge into a result of
/// the same form, so they can meet in a tree of any shape.
struct Fragment {
  /// The scan's rows. Under a limit, those of a tiered table have their tier as a last column.
  struct Rows {};

  /// Partial groups.
  struct Groups {
    /// Over the scan's columns. The request is over these.
    std::vector<ExpressionPtr> inputs;
    AggregateRequest request;
  };

  /// The first `count` rows in an order. References have the number of their part as a last column.
  struct Best {
    std::vector<OrderKey> keys;
    std::uint64_t count = 0;
    OrderOutput output = OrderOutput::kRows;
  };

  /// The rows behind references that one part gave for a Best with these keys, in their order.
  struct Winners {
    std::vector<OrderKey> keys;
    std::vector<std::int64_t> references;
  };

  /// Its snapshot is that of the node at hand.
  ScanRequest scan;
  std::variant<Rows, Groups, Best, Winners> work;
};

/// The fragment's result for this node's shards, which are the table's part number `part`.
OperatorPtr plan_own_result(const Fragment& fragment, std::uint32_t part, QueryContext& context);

/// Makes one result of the mixed results of several nodes.
OperatorPtr plan_merge(const Fragment& fragment, OperatorPtr results, QueryContext& context);

/// The order of a Best's result. Among references no two rows tie, whichever way they have come.
std::vector<OrderKey> merging_keys(const Fragment::Best& best);

}  // namespace hermod::query
