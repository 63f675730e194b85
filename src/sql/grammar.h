#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sql/cursor.h"
#include "sql/statement.h"

/// The rules that the parser's files share. A `read_` rule must match; an `accept_` rule takes
/// nothing if it does not apply.
namespace hermod::sql {

// operators.cpp
Expr read_expression(Cursor& in);
/// Stops before comparisons, IN, LIKE and all that binds more loosely.
Expr read_arithmetic(Cursor& in);
/// Expressions with commas between.
std::vector<Expr> read_expressions(Cursor& in);
/// Sets the node's height from its operands, and refuses it if it is too high.
Expr finished(Cursor& in, Expr node);

// operands.cpp
Expr read_operand(Cursor& in);
/// With a minus sign, if there is one.
Expr read_number(Cursor& in);
std::int64_t read_integer(Cursor& in, std::string_view what);
/// `minute` for `MINUTES`; empty for a word that is no unit.
std::string interval_unit_named(std::string_view word);
/// `[a, b]`
std::vector<Expr> read_bracketed_list(Cursor& in);
/// A query and its closing parenthesis become `node.query`.
Expr with_subquery(Cursor& in, Expr node);

// calls.cpp
/// A word and an opening parenthesis come next.
Expr read_call(Cursor& in);

// windows.cpp

/// `(PARTITION BY ... ORDER BY ... ROWS ...)`, or a name.
Window read_window(Cursor& in);

// type_names.cpp
struct TypeName {
  Type type = Type::kVarchar;
  bool date = false;
  /// Of a DECIMAL(p, s).
  std::optional<std::int64_t> scale;
};
bool is_type_name(const Token& token);
TypeName read_type(Cursor& in);
/// `kind` is kCast or kTryCast.
Expr cast_of(Cursor& in, ExprKind kind, std::size_t position, Expr operand, const TypeName& type);
/// The same, to the type that comes next. A cast to INTERVAL is a kInterval.
Expr read_cast_target(Cursor& in, ExprKind kind, std::size_t position, Expr operand);

// from_clause.cpp

void read_from(Cursor& in, Select& select);

// group_by.cpp

/// Follows GROUP.
void read_group_by(Cursor& in, Select& select);

// select.cpp

Select read_select(Cursor& in);

// query.cpp

bool at_query(const Cursor& in);
Query read_query(Cursor& in);
Query read_parenthesized_query(Cursor& in);
/// Follows ORDER.
std::vector<OrderItem> read_order_by(Cursor& in);
/// A comma that more items follow; a list may also end in one.
bool accept_list_comma(Cursor& in);
/// `(a, b.c)`
std::vector<Name> read_name_list(Cursor& in);
/// `VALUES (...), (...)`, all equally long.
std::vector<std::vector<Expr>> read_values(Cursor& in);

// definitions.cpp
/// Each follows its first keyword.
Statement read_create(Cursor& in);
Statement read_alter(Cursor& in);
Statement read_drop(Cursor& in);

inline Expr star_at(std::size_t position) {
  return {.kind = ExprKind::kStar, .position = position};
}

inline Expr literal(Value value, std::size_t position) {
  return {.kind = ExprKind::kLiteral, .position = position, .value = std::move(value)};
}

template <typename... Operands>
Expr node_of(Cursor& in, ExprKind kind, std::size_t position, Operands... operands) {
  Expr node{.kind = kind, .position = position};
  node.operands.reserve(sizeof...(operands));
  (node.operands.push_back(std::move(operands)), ...);
  return finished(in, std::move(node));
}

template <typename... Arguments>
Expr call_of(Cursor& in, std::string_view name, std::size_t position, Arguments... arguments) {
  Expr call = node_of(in, ExprKind::kCall, position, std::move(arguments)...);
  call.name = name;
  return call;
}

}  // namespace hermod::sql
