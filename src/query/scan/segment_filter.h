#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "index/predicate.h"
#include "query/expression/expression.h"
#include "query/scan/scan_request.h"

namespace hermod::query {

/// A scan's conditions, as one segment can best answer them.
struct SegmentFilter {
  /// Holds for every row that passes.
  index::PredicatePtr predicate;
  /// The conditions that the predicate does not settle, as rising positions. They are computed on
  /// the rows that it leaves.
  std::vector<std::size_t> residuals;
};

/// The result borrows the segment.
SegmentFilter translate_filter(const ScanRequest& request, const index::SegmentPtr& segment,
                               std::span<const ExpressionPtr> conditions);

/// Leaves every condition to the evaluator.
SegmentFilter plain_filter(const index::Segment& segment, std::size_t condition_count);

}  // namespace hermod::query
