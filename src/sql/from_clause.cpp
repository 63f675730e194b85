// Tables, subqueries and joins.

#include <array>
#include <utility>

#include "base/error.h"
#include "sql/grammar.h"

namespace hermod::sql {
namespace {

constexpr std::array<std::pair<std::string_view, JoinKind>, 3> kOuterJoins = {
    {{"LEFT", JoinKind::kLeft}, {"RIGHT", JoinKind::kRight}, {"FULL", JoinKind::kFull}}};

void read_named_table(Cursor& in, TableRef& table) {
  table.name = in.take_dotted_name("a table name");
  const bool touches_name =
      in.text_since(table.name.position).size() == in.position() - table.name.position;
  if (in.token().is("-") && touches_name) {
    fail_at(in.position(), ErrorCode::kSyntax,
            "a table name with a hyphen must be in double quotes");
  }
  if (in.token().is("(")) {
    const Cursor::Nested nested(in);
    in.take();
    table.arguments = read_expressions(in);
    in.expect(")");
  }
}

TableRef read_table(Cursor& in) {
  TableRef table;
  if (in.token().is("(")) {
    table.name.position = in.position();
    table.subquery = std::make_shared<const Query>(read_parenthesized_query(in));
  } else {
    read_named_table(in, table);
  }
  table.alias = in.accept_alias();
  if (table.alias && in.token().is("(")) {
    table.column_aliases = read_name_list(in);
  }
  return table;
}

bool at_join(Cursor& in) {
  const Token& token = in.token();
  if (token.is("SEMI") || token.is("ANTI")) {
    in.fail_unsupported("this kind of join", "write WHERE EXISTS (...) or WHERE NOT EXISTS (...)");
  }
  if (token.is("ASOF")) {
    in.fail_unsupported("ASOF JOIN", "join on a range of times and keep one row with QUALIFY");
  }
  return in.at("JOIN") || in.at("LEFT") || token.is("INNER") || token.is("RIGHT") ||
         token.is("FULL") || token.is("CROSS") || token.is("NATURAL");
}

JoinKind read_join_kind(Cursor& in) {
  for (const auto& [word, kind] : kOuterJoins) {
    if (in.accept(word)) {
      in.accept("OUTER");
      return kind;
    }
  }
  in.accept("INNER");
  return JoinKind::kInner;
}

Join read_join(Cursor& in) {
  in.count_plan_level();
  Join join{.position = in.position()};
  const bool cross = in.accept("CROSS");
  if (!cross) {
    join.natural = in.accept("NATURAL");
    join.kind = read_join_kind(in);
  }
  in.expect("JOIN");
  join.table = read_table(in);
  if (cross || join.natural) {
    return join;
  }
  if (in.accept("ON")) {
    join.condition = read_expression(in);
  } else {
    in.expect("USING");
    join.using_columns = read_name_list(in);
  }
  return join;
}

}  // namespace

void read_from(Cursor& in, Select& select) {
  do {
    select.from.push_back(read_table(in));
  } while (in.accept(","));
  while (at_join(in)) {
    select.joins.push_back(read_join(in));
    if (select.from.size() > 1 || in.token().is(",")) {
      fail_at(select.joins.back().position, ErrorCode::kSyntax,
              "a comma in FROM is a union and cannot be mixed with JOIN; write JOIN throughout, "
              "or put the union in a subquery");
    }
  }
}

}  // namespace hermod::sql
