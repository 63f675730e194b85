#pragma once

#include <span>
#include <vector>

#include "query/plan/statement_binder.h"

namespace hermod::query {

/// Several groupings in one pass: each row is paired with the number of each set, which becomes a
/// further key, and a key is NULL under the sets that lack it.
class GroupingSets {
 public:
  /// `keys` has one for each expression of GROUP BY. Pairs the rows of `node` with the sets.
  GroupingSets(std::span<const sql::GroupingSet> sets, std::vector<ExpressionPtr> keys,
               logical::NodePtr& node, StatementBinder& binder);

  /// Over the rows.
  const ExpressionPtr& set_number() const { return set_number_; }
  /// Over the rows: whether their set has this key.
  ExpressionPtr has_key(const Expression& key) const;
  /// Makes each key NULL under the sets that lack it.
  void blank_keys(logical::Aggregate& groups) const;

 private:
  std::span<const sql::GroupingSet> sets_;
  std::vector<ExpressionPtr> keys_;
  ExpressionPtr set_number_;
};

}  // namespace hermod::query
