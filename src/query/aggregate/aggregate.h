#pragma once

#include <cstddef>
#include <cstdint>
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

/// An aggregation may be done in stages, between which groups travel as partials. Those have the
/// keys, each call's saved state as a VARCHAR, and then the arguments of each call with DISTINCT.
/// In one batch, either the states are NULL and the arguments of just one call are not, or all
/// arguments are NULL. So batches may be cut, but not joined.
enum class AggregateStage : std::uint8_t {
  kOnly,    ///< Rows to results.
  kFirst,   ///< Rows to partials.
  kMiddle,  ///< Partials to partials.
  kLast,    ///< Partials to results.
};

struct AggregateRequest {
  /// Over the input's columns. With no keys there is one group, even if there are no rows.
  std::vector<ExpressionPtr> keys;
  /// None for SELECT DISTINCT.
  std::vector<AggregateCall> calls;
  /// Counts only for results.
  std::optional<LeadingGroups> leading;
  /// The expressions are always over the first stage's input.
  AggregateStage stage = AggregateStage::kOnly;

  AggregateRequest in_stage(AggregateStage other) const { return {keys, calls, leading, other}; }
  bool takes_rows() const {
    return stage == AggregateStage::kOnly || stage == AggregateStage::kFirst;
  }
  bool gives_results() const {
    return stage == AggregateStage::kOnly || stage == AggregateStage::kLast;
  }
  std::vector<Type> output_types() const;
};

/// One row for each group, in no order: its keys, then the result of each call. NULL keys are
/// equal. Groups that outgrow the memory budget spill to disk.
OperatorPtr make_aggregate(OperatorPtr input, AggregateRequest request);

}  // namespace hermod::query
