#pragma once

#include <map>
#include <vector>

#include "base/memory_budget.h"
#include "query/context.h"
#include "query/expression/binder.h"
#include "query/plan/bound_rows.h"

namespace hermod::query {

class StatementBinder;
struct Surroundings;

/// The subqueries within a statement's expressions. Each is run once, while it is bound. It then
/// stands for a constant, or if it uses the row around it, for a look-up among its rows.
class Subqueries {
 public:
  Subqueries(StatementBinder& binder, QueryContext& context)
      : binder_(binder), context_(context), memory_(context.memory()) {}

  /// A kInQuery, kScalarQuery or kExists node. `scope` is the one that it stands in.
  ExpressionPtr bind(const sql::Expr& node, Scope& scope, const Surroundings& surroundings);

 private:
  struct Result {
    /// For a look-up: the key, and then what the node's kind needs.
    Batch rows;
    bool is_lookup = false;
    std::vector<const sql::Expr*> outer_keys;
    /// As what the left side of IN, and then the outer keys, are compared.
    std::vector<Type> compared_types;
    /// A scalar's value where there is no row.
    ExpressionPtr otherwise;
  };

  Result run(const sql::Expr& node, Scope& scope, const Surroundings& surroundings);
  /// The values of the row around it that a look-up goes by.
  static std::vector<ExpressionPtr> outer_values(const sql::Expr& node, const Result& result,
                                                 Scope& scope);
  void shape_for_lookup(const sql::Expr& node, Scope& scope, BoundRows& rows, Result& result);
  Batch collect(BoundRows rows);

  StatementBinder& binder_;
  QueryContext& context_;
  std::map<const sql::Query*, Result> results_;
  Reservation memory_;
};

}  // namespace hermod::query
