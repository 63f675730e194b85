#pragma once

#include <cstddef>
#include <span>

#include "index/predicate.h"
#include "query/expression/expression.h"
#include "query/scan/ranges.h"
#include "query/scan/scan_request.h"

namespace hermod::query {

/// Predicates on single columns of one segment. None but of_each_term() matches a NULL.
/// A `column` is a position among the request's columns.
class ColumnTests {
 public:
  /// Borrows both.
  ColumnTests(const ScanRequest& request, const index::SegmentPtr& segment)
      : request_(request), segment_(segment) {}

  index::PredicatePtr has_value(std::size_t column) const;
  /// The rows that have a value and yet do not match `test`: SQL's NOT.
  index::PredicatePtr has_other_value(std::size_t column, index::PredicatePtr test) const;

  /// All of some comparisons, which are on one column and make one range: none is kNotEqual.
  index::PredicatePtr in_range(std::span<const ColumnComparison> comparisons) const;
  index::PredicatePtr in_set(std::size_t column, const ValueSet& set) const;
  index::PredicatePtr like(std::size_t column,
                           const std::shared_ptr<const LikePattern>& pattern) const;

  /// The rows for which a condition on just this column is TRUE, found by computing it once for
  /// each term. Null unless the column has labels.
  index::PredicatePtr of_each_term(std::size_t column, const ExpressionPtr& condition) const;

 private:
  ColumnId id(std::size_t column) const { return request_.columns[column]; }
  index::Layout layout(std::size_t column) const {
    return request_.summary(*segment_, column).layout;
  }

  const ScanRequest& request_;
  const index::SegmentPtr& segment_;
};

}  // namespace hermod::query
