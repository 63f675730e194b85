// One SELECT: its list, and the clauses up to QUALIFY.

#include <utility>

#include "sql/grammar.h"

namespace hermod::sql {
namespace {

constexpr std::size_t kUsualListLength = 4;

void accept_exclusions(Cursor& in, Expr& star) {
  if (!in.accept("EXCLUDE")) {
    return;
  }
  const std::vector<Name> names =
      in.at("(") ? read_name_list(in) : std::vector{in.take_dotted_name("a column name")};
  for (const Name& name : names) {
    star.operands.push_back({.kind = ExprKind::kColumn, .position = name.position, .path = {name}});
  }
}

std::vector<SelectItem> accept_replacements(Cursor& in) {
  std::vector<SelectItem> replacements;
  if (!in.accept("REPLACE")) {
    return replacements;
  }
  in.expect("(");
  do {
    Expr value = read_expression(in);
    in.expect("AS");
    replacements.push_back({std::move(value), in.take_dotted_name("a column name")});
  } while (accept_list_comma(in));
  in.expect(")");
  return replacements;
}

SelectItem read_select_item(Cursor& in) {
  Expr expression = in.token().is("*") ? star_at(in.take().position) : read_expression(in);
  if (expression.kind == ExprKind::kColumn && in.token().is(".")) {
    in.take();
    in.expect("*");
    expression.kind = ExprKind::kStar;
  }
  if (expression.kind == ExprKind::kStar) {
    accept_exclusions(in, expression);
    return {.expression = std::move(expression), .replacements = accept_replacements(in)};
  }
  return {std::move(expression), in.accept_alias()};
}

void accept_quantifier(Cursor& in, Select& select) {
  if (in.token().is("ALL") && in.next_token().kind == TokenKind::kWord &&
      !in.next_token().is("FROM") && !in.next_token().is("AS")) {
    in.take();
    return;
  }
  select.distinct = in.accept("DISTINCT");
  if (select.distinct && in.accept("ON")) {
    select.distinct = false;
    in.expect("(");
    select.distinct_on = read_expressions(in);
    in.expect(")");
  }
}

/// Follows SELECT.
void read_select_list(Cursor& in, Select& select) {
  accept_quantifier(in, select);
  select.items.reserve(kUsualListLength);
  do {
    select.items.push_back(read_select_item(in));
  } while (accept_list_comma(in));
}

/// In either order. `FROM t` alone selects all columns.
void read_list_and_from(Cursor& in, Select& select) {
  if (in.accept("SELECT")) {
    read_select_list(in, select);
    if (in.accept("FROM")) {
      read_from(in, select);
    }
    return;
  }
  in.expect("FROM");
  read_from(in, select);
  if (in.accept("SELECT")) {
    read_select_list(in, select);
  } else {
    select.items.push_back({star_at(select.position)});
  }
}

void accept_window_clauses(Cursor& in, Select& select) {
  if (in.token().is("WINDOW")) {
    in.take();
    do {
      Name name = in.take_name("a name for the window");
      in.expect("AS");
      select.windows.push_back({std::move(name), read_window(in)});
    } while (in.accept(","));
  }
  if (in.token().is("QUALIFY")) {
    in.take();
    select.qualify = read_expression(in);
  }
}

}  // namespace

Select read_select(Cursor& in) {
  Select select{.position = in.position()};
  read_list_and_from(in, select);
  if (in.accept("WHERE")) {
    select.where = read_expression(in);
  }
  if (in.accept("GROUP")) {
    read_group_by(in, select);
  }
  if (in.accept("HAVING")) {
    select.having = read_expression(in);
  }
  accept_window_clauses(in, select);
  if (in.token().is("USING") && in.next_token().is("SAMPLE")) {
    in.fail_unsupported("USING SAMPLE", "write ORDER BY random() LIMIT 10");
  }
  return select;
}

}  // namespace hermod::sql
