#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "query/aggregate/aggregate_call.h"
#include "query/expression/expression.h"
#include "query/operator/operator.h"
#include "sort/ordering.h"

namespace hermod::query {

/// Says that only the first `count` groups in some order will be used, as under ORDER BY and LIMIT
/// with no HAVING. The operator may then leave out groups that at least `count` others strictly
/// precede. It still neither orders nor cuts its output.
struct LeadingGroups {
  /// The first key of the order, on a column of the operator's output.
  sort::SortKey key;
  /// LIMIT plus OFFSET.
  std::size_t count = 0;
};

struct AggregateRequest {
  /// Over the input's columns. With no keys there is one group, even if there are no rows.
  std::vector<ExpressionPtr> keys;
  /// None for SELECT DISTINCT.
  std::vector<AggregateCall> calls;
  std::optional<LeadingGroups> leading;
};

/// One row for each group, in no order: its keys, then the result of each call. NULL keys are
/// equal. Groups that outgrow the memory budget spill to disk.
OperatorPtr make_aggregate(OperatorPtr input, AggregateRequest request);

}  // namespace hermod::query
