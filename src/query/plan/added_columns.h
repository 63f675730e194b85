#pragma once

#include <map>
#include <optional>
#include <vector>

#include "query/expression/binder.h"
#include "query/plan/logical.h"
#include "sql/query.h"

namespace hermod::query {

class SelectList;
class StatementBinder;

/// Collects the calls that are no function of one row's values, and so become steps of the plan
/// that add a column each: random(), window functions and unnest().
class AddedColumns {
 public:
  /// For WHERE, which takes only random(), and not by way of an alias in the list.
  AddedColumns(const SelectList& list, StatementBinder& binder) : list_(&list), binder_(binder) {}
  /// For the select list, QUALIFY and ORDER BY.
  AddedColumns(const sql::Select& select, StatementBinder& binder)
      : select_(&select), binder_(binder) {}

  /// Null if the node is no such call, or may not stand here.
  ExpressionPtr bind(const sql::Expr& node, Scope& scope);
  /// A request of one call.
  ExpressionPtr add_window(WindowRequest request);
  /// Puts the steps that have been collected above the node.
  void add_steps(logical::NodePtr& node);

 private:
  ExpressionPtr bind_call(const sql::Expr& call, Scope& scope);
  ExpressionPtr bind_unnest(const sql::Expr& call, Scope& scope);

  /// Null where only random() is allowed.
  const sql::Select* select_ = nullptr;
  /// Null except for WHERE.
  const SelectList* list_ = nullptr;
  StatementBinder& binder_;
  /// An alias binds its expression again, and must get the same column.
  std::map<const sql::Expr*, ExpressionPtr> bound_;
  std::vector<logical::Random> randoms_;
  std::vector<logical::Window> windows_;
  std::optional<logical::Unnest> unnest_;
};

}  // namespace hermod::query
