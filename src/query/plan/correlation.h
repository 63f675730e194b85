#pragma once

#include <optional>
#include <vector>

#include "query/plan/statement_binder.h"

namespace hermod::query {

/// A subquery that uses the row around it only in equalities of its WHERE, rewritten to answer for
/// all such rows at once: `SELECT max(x) FROM t WHERE t.k = outer.k` becomes
/// `SELECT max(x), t.k FROM t GROUP BY t.k`.
struct Correlation {
  /// Selects the inner side of each equality after its own columns.
  sql::Query query;
  /// The outer sides. They point into the original query.
  std::vector<const sql::Expr*> outer_keys;
  /// For a total with no GROUP BY, which has a row even for a key that has none: that row.
  std::optional<sql::Query> total_of_nothing;
};

/// Nothing if the subquery of this node does not use the row around it, or cannot be so rewritten.
std::optional<Correlation> find_correlation(const sql::Expr& node, StatementBinder& binder,
                                            const Surroundings& surroundings);

}  // namespace hermod::query
