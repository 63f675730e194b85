#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "query/expression/binder.h"
#include "query/plan/bound_rows.h"
#include "query/plan/select_list.h"
#include "query/plan/statement_binder.h"

namespace hermod::query {

/// Names as they are before any grouping: the columns of FROM, and then the select list's aliases.
/// Borrows all that it is given.
class RowScope final : public Scope {
 public:
  RowScope(const BoundRows& rows, StatementBinder& binder, const Surroundings& surroundings,
           SelectList* list = nullptr);

  const BoundRows& rows() const { return rows_; }
  [[noreturn]] void fail_unknown(const sql::Expr& reference) const;

  ExpressionPtr column(const sql::Expr& reference) override;
  std::vector<ExpressionPtr> string_columns() override;
  std::vector<Batch> run_subquery(const sql::Expr& node) override;
  std::vector<std::string> aggregate_names() const override;

 private:
  const BoundRows& rows_;
  StatementBinder& binder_;
  const Surroundings& surroundings_;
  SelectList* list_;
};

/// Names as they are after grouping: the keys, the aliases, and aggregates, which it collects.
class GroupScope final : public Scope {
 public:
  /// `keys` were bound in `rows`.
  GroupScope(std::vector<ExpressionPtr> keys, RowScope& rows, SelectList& list,
             StatementBinder& binder);

  /// Throws unless the column is a key or is computed from keys.
  ExpressionPtr grouped(const NamedColumn& column, std::size_t position) const;
  /// With every aggregate that has been bound.
  logical::Aggregate finish() { return std::move(aggregate_); }

  ExpressionPtr substitute(const sql::Expr& node) override;
  ExpressionPtr column(const sql::Expr& reference) override;
  std::vector<Batch> run_subquery(const sql::Expr& node) override;
  std::vector<std::string> aggregate_names() const override;

 private:
  ExpressionPtr aggregate(const AggregateFunction& function, const sql::Expr& call);
  ExpressionPtr computed_key(const sql::Expr& node);

  RowScope& rows_;
  SelectList& list_;
  StatementBinder& binder_;
  logical::Aggregate aggregate_;
};

/// Not counting those of its subqueries.
bool contains_aggregate(const sql::Expr& expression);

/// An expression over the rows as one over their groups; null if it needs more than the keys.
ExpressionPtr over_groups(const ExpressionPtr& expression, const logical::Aggregate& groups);

}  // namespace hermod::query
