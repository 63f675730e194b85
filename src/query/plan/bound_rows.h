#pragma once

#include <span>
#include <string>
#include <vector>

#include "query/expression/expression.h"
#include "query/plan/logical.h"
#include "sql/expression.h"

namespace hermod::query {

struct NamedColumn {
  std::string name;
  /// Over the slots of the rows' node.
  ExpressionPtr value;
  /// The name or alias of its table, if it has one.
  std::string table;
  /// A side's own copy of a column in USING, which only `table.column` finds.
  bool needs_table = false;
};

/// A table, a query or a whole FROM clause, with its names resolved.
struct BoundRows {
  logical::NodePtr node;
  std::vector<NamedColumn> columns;
  /// For `FROM a, b, c`, those names. The node is then their Union.
  std::vector<std::string> united_tables;

  std::vector<ExpressionPtr> values() const;

  /// `a.b.c` is column `b.c` of table `a` if there is one, else the column `a.b.c`. Null if there
  /// is neither. Throws if the name is ambiguous.
  const NamedColumn* find(std::span<const sql::Name> path) const;
  /// Throws kUnknownColumn, suggesting the nearest of these columns and of `aliases`.
  [[noreturn]] void fail_unknown(std::span<const sql::Name> path,
                                 std::vector<std::string> aliases = {}) const;

  /// The columns of `*`, `table.*` or `object.*`, less those of EXCLUDE.
  std::vector<const NamedColumn*> expand(const sql::Expr& star) const;

  /// Throws if a condition on `FROM a, b` only makes sense for a join.
  void refuse_comma_join(const ExpressionPtr& condition, std::size_t position) const;
};

/// Throws the error for `FROM a, b` that is used like a join.
[[noreturn]] void fail_comma_join(std::span<const std::string> tables, std::size_t position);

/// The parts as one name, which is quoted if any of them is.
sql::Name joined_name(std::span<const sql::Name> path);
/// Quoted names are exact; others ignore case.
bool can_mean(const sql::Name& name, const std::string& known);

}  // namespace hermod::query
