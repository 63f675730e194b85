#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "query/expression/binder.h"
#include "query/plan/added_columns.h"
#include "query/plan/bound_rows.h"
#include "query/plan/grouping_sets.h"
#include "query/plan/select_list.h"
#include "query/plan/statement_binder.h"

namespace hermod::query {

/// What the scopes of a SELECT have in common. Borrows all that it is given.
class SelectScope : public Scope {
 public:
  /// Until the next call, these take the calls that become steps of the plan. Null forbids those.
  void collect_into(AddedColumns* added) { added_ = added; }
  const BoundRows& rows() const { return rows_; }

  ExpressionPtr substitute(const sql::Expr& node) override;
  ExpressionPtr subquery(const sql::Expr& node) override;
  std::vector<std::string> special_function_names() const override;

 protected:
  SelectScope(const BoundRows& rows, StatementBinder& binder, const Surroundings& surroundings);

  StatementBinder& binder() const { return binder_; }
  const Surroundings& surroundings() const { return surroundings_; }

 private:
  const BoundRows& rows_;
  StatementBinder& binder_;
  const Surroundings& surroundings_;
  AddedColumns* added_ = nullptr;
};

/// Names as they are before any grouping: the columns of FROM, and then the select list's aliases.
class RowScope final : public SelectScope {
 public:
  RowScope(const BoundRows& rows, StatementBinder& binder, const Surroundings& surroundings,
           SelectList* list = nullptr)
      : SelectScope(rows, binder, surroundings), list_(list) {}

  [[noreturn]] void fail_unknown(const sql::Expr& reference) const;

  ExpressionPtr column(const sql::Expr& reference) override;
  std::vector<ExpressionPtr> string_columns() override;

 private:
  SelectList* list_;
};

/// Names as they are after grouping: the keys, the aliases, and aggregates, which it collects.
class GroupScope final : public SelectScope {
 public:
  /// `keys` were bound in `rows`, which collects nothing. `sets` is null for a plain GROUP BY.
  GroupScope(std::vector<ExpressionPtr> keys, const GroupingSets* sets, RowScope& rows,
             SelectList& list);

  /// Throws unless the column is a key or is computed from keys.
  ExpressionPtr grouped(const NamedColumn& column, std::size_t position) const;
  /// With every aggregate that has been bound.
  logical::Aggregate finish();

  ExpressionPtr substitute(const sql::Expr& node) override;
  ExpressionPtr column(const sql::Expr& reference) override;

 private:
  ExpressionPtr add_aggregate(AggregateCall call);
  ExpressionPtr grouping(const sql::Expr& call);
  ExpressionPtr computed_key(const sql::Expr& node);

  const GroupingSets* sets_;
  RowScope& row_scope_;
  SelectList& list_;
  logical::Aggregate aggregate_;
};

/// An expression over the rows as one over their groups; null if it needs more than the keys.
ExpressionPtr over_groups(const ExpressionPtr& expression, const logical::Aggregate& groups);

}  // namespace hermod::query
