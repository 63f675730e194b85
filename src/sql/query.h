#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sql/expression.h"

namespace hermod::sql {

using QueryPtr = std::shared_ptr<const Query>;

struct SelectItem {
  Expr expression;
  std::optional<Name> alias;
  /// For a star, the items of REPLACE (...). Each has an alias.
  std::vector<SelectItem> replacements;
};

/// A table, view or WITH query by name, or else a subquery. `(VALUES (1), (2))` arrives as a
/// subquery: a UNION ALL of SELECTs with no FROM, whose columns are col0, col1 and so on.
struct TableRef {
  /// For a subquery, only its position is set. A dotted name is one name.
  Name name;
  QueryPtr subquery;
  /// Set for a table function, such as `range(10)`, which `name` names.
  std::optional<std::vector<Expr>> arguments;
  std::optional<Name> alias;
  /// `AS t (a, b)` renames the leading columns.
  std::vector<Name> column_aliases;
};

enum class JoinKind : std::uint8_t { kInner, kLeft, kRight, kFull };

struct Join {
  JoinKind kind = JoinKind::kInner;
  TableRef table;
  /// A CROSS JOIN is an inner one with none of these three.
  std::optional<Expr> condition;
  std::vector<Name> using_columns;
  bool natural = false;
  std::size_t position = 0;
};

struct NamedWindow {
  Name name;
  Window window;
};

/// Positions in a Select's `group_by`.
using GroupingSet = std::vector<std::size_t>;

struct Select {
  std::size_t position = 0;
  bool distinct = false;
  std::vector<Expr> distinct_on;
  std::vector<SelectItem> items;
  /// Empty with no FROM. Several are `FROM a, b, c`: their union by column name.
  std::vector<TableRef> from;
  /// Applied from left to right. The parser refuses a mix of commas and joins.
  std::vector<Join> joins;
  std::optional<Expr> where;
  /// Expressions, aliases or positions.
  std::vector<Expr> group_by;
  /// ROLLUP and CUBE arrive as their sets. Empty for a plain GROUP BY.
  std::vector<GroupingSet> grouping_sets;
  bool group_by_all = false;
  std::optional<Expr> having;
  /// Each may be based on one before it.
  std::vector<NamedWindow> windows;
  std::optional<Expr> qualify;
};

enum class SetOperation : std::uint8_t { kUnionAll, kUnionAllByName, kIntersect, kExcept };

struct NamedQuery {
  Name name;
  std::vector<Name> column_aliases;
  QueryPtr query;
};

struct Query {
  /// Each sees those before it.
  std::vector<NamedQuery> with;
  /// One, or the branches of a UNION ALL, matched by position. A branch in parentheses arrives as
  /// `SELECT * FROM (branch)`, and a plain UNION as `SELECT DISTINCT * FROM (... UNION ALL ...)`.
  std::vector<Select> selects;
  /// Any but kUnionAll has exactly two branches.
  SetOperation operation = SetOperation::kUnionAll;
  std::vector<OrderItem> order_by;
  /// Constant expressions. `LIMIT m, n` arrives as LIMIT n OFFSET m.
  std::optional<Expr> limit;
  std::optional<Expr> offset;
};

}  // namespace hermod::sql
