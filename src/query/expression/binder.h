#pragma once

#include <string>
#include <vector>

#include "base/time.h"
#include "base/vector.h"
#include "query/expression/expression.h"
#include "sort/ordering.h"
#include "sql/expression.h"

namespace hermod::query {

/// What the names in an expression stand for. Every default refuses, so a plain Scope binds
/// constant expressions: VALUES, LIMIT. Errors thrown with no position get the node's.
class Scope {
 public:
  /// `now` is what now() gives, the same throughout a statement.
  explicit Scope(Timestamp now) : now_(now) {}
  virtual ~Scope() = default;

  Timestamp now() const { return now_; }

  /// Asked about each node before the binder looks at it, parents first. A result that is not null
  /// stands for the whole node: a group key, an aggregate, an alias. It may call bind_expression().
  virtual ExpressionPtr substitute(const sql::Expr& node);
  /// A kColumn node.
  virtual ExpressionPtr column(const sql::Expr& reference);
  /// The columns that `match('...')` searches.
  virtual std::vector<ExpressionPtr> string_columns();
  /// A kInQuery, kScalarQuery or kExists node.
  virtual ExpressionPtr subquery(const sql::Expr& node);
  /// The functions that substitute() takes where they are allowed, such as aggregates. One that
  /// gets past it is reported as misplaced, and all are suggested for an unknown name.
  virtual std::vector<std::string> special_function_names() const;

 private:
  Timestamp now_;
};

/// Resolves names and types. Throws an Error with a position.
ExpressionPtr bind_expression(const sql::Expr& expression, Scope& scope);
/// The same, as a BOOLEAN.
ExpressionPtr bind_condition(const sql::Expr& expression, Scope& scope);
/// The values of `(a, b)`, or the one value of any other expression.
std::vector<ExpressionPtr> bind_row(const sql::Expr& expression, Scope& scope);

sort::Ordering ordering_of(const sql::OrderItem& item);

/// The value of an expression that names no column.
Value bind_constant(const sql::Expr& expression, Timestamp now);

}  // namespace hermod::query
