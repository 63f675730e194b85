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
};

/// A table, view or WITH query by name, or else a subquery. `(VALUES (1), (2))` arrives as a
/// subquery: a UNION ALL of SELECTs with no FROM, whose columns are col0, col1 and so on.
struct TableRef {
  /// For a subquery, only its position is set. A dotted name is one name.
  Name name;
  QueryPtr subquery;
  std::optional<Name> alias;
  /// `AS t (a, b)` renames the leading columns.
  std::vector<Name> column_aliases;
};

enum class JoinKind : std::uint8_t { kInner, kLeft };

struct Join {
  JoinKind kind = JoinKind::kInner;
  TableRef table;
  /// Either ON or USING is there.
  std::optional<Expr> condition;
  std::vector<Name> using_columns;
  std::size_t position = 0;
};

struct Select {
  std::size_t position = 0;
  bool distinct = false;
  std::vector<SelectItem> items;
  /// Empty with no FROM. Several are `FROM a, b, c`: their union by column name.
  std::vector<TableRef> from;
  /// Applied from left to right. The parser refuses a mix of commas and joins.
  std::vector<Join> joins;
  std::optional<Expr> where;
  /// Expressions, aliases or positions.
  std::vector<Expr> group_by;
  bool group_by_all = false;
  std::optional<Expr> having;
};

enum class NullOrder : std::uint8_t { kLast, kFirst };

struct OrderItem {
  /// An expression, an alias or a position; a kStar for ORDER BY ALL, which then stands alone.
  Expr expression;
  bool descending = false;
  NullOrder nulls = NullOrder::kLast;
};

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
  std::vector<OrderItem> order_by;
  /// Constant expressions. `LIMIT m, n` arrives as LIMIT n OFFSET m.
  std::optional<Expr> limit;
  std::optional<Expr> offset;
};

}  // namespace hermod::sql
