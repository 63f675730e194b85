// Queries: WITH, SELECT, VALUES, UNION, ORDER BY and LIMIT.

#include <absl/strings/ascii.h>

#include <algorithm>
#include <iterator>

#include "base/error.h"
#include "sql/grammar.h"

namespace hermod::sql {
namespace {

constexpr std::size_t kUsualListLength = 4;

QueryPtr shared(Query query) {
  return std::make_shared<const Query>(std::move(query));
}

Expr star_at(std::size_t position) {
  return {.kind = ExprKind::kStar, .position = position};
}

/// `SELECT * FROM (query)`
Select all_of(Query query, std::size_t position) {
  Select select{.position = position};
  select.items.push_back({star_at(position)});
  select.from.push_back({.name = {.position = position}, .subquery = shared(std::move(query))});
  return select;
}

Query read_parenthesized_query(Cursor& in) {
  const Cursor::Nested nested(in);
  in.expect("(");
  Query query = read_query(in);
  in.expect(")");
  return query;
}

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

SelectItem read_select_item(Cursor& in) {
  Expr expression = in.token().is("*") ? star_at(in.take().position) : read_expression(in);
  if (expression.kind == ExprKind::kColumn && in.token().is(".")) {
    in.take();
    in.expect("*");
    expression.kind = ExprKind::kStar;
  }
  if (expression.kind == ExprKind::kStar) {
    accept_exclusions(in, expression);
    return {std::move(expression)};
  }
  return {std::move(expression), in.accept_alias()};
}

TableRef read_table(Cursor& in) {
  TableRef table;
  if (in.token().is("(")) {
    table.name.position = in.position();
    table.subquery = shared(read_parenthesized_query(in));
  } else {
    table.name = in.take_dotted_name("a table name");
    if (in.token().is("-") &&
        in.text_since(table.name.position).size() == in.position() - table.name.position) {
      fail_at(in.position(), ErrorCode::kSyntax,
              "a table name with a hyphen must be in double quotes");
    }
  }
  table.alias = in.accept_alias();
  if (table.alias && in.token().is("(")) {
    table.column_aliases = read_name_list(in);
  }
  return table;
}

std::optional<JoinKind> accept_join_kind(Cursor& in) {
  for (const std::string_view word :
       {"RIGHT", "FULL", "CROSS", "NATURAL", "SEMI", "ANTI", "ASOF"}) {
    if (in.token().is(word)) {
      in.fail_unsupported(fmt::format("{} JOIN", word), "write JOIN or LEFT JOIN with ON");
    }
  }
  if (in.accept("JOIN")) {
    return JoinKind::kInner;
  }
  if (in.accept("LEFT")) {
    in.accept("OUTER");
    in.expect("JOIN");
    return JoinKind::kLeft;
  }
  if (in.accept("INNER")) {
    in.expect("JOIN");
    return JoinKind::kInner;
  }
  return std::nullopt;
}

std::optional<Join> accept_join(Cursor& in) {
  const std::size_t position = in.position();
  const std::optional<JoinKind> kind = accept_join_kind(in);
  if (!kind) {
    return std::nullopt;
  }
  in.count_plan_level();
  Join join{.kind = *kind, .table = read_table(in), .position = position};
  if (in.accept("ON")) {
    join.condition = read_expression(in);
  } else {
    in.expect("USING");
    join.using_columns = read_name_list(in);
  }
  return join;
}

void read_from(Cursor& in, Select& select) {
  do {
    select.from.push_back(read_table(in));
  } while (in.accept(","));
  while (std::optional<Join> join = accept_join(in)) {
    if (select.from.size() > 1 || in.token().is(",")) {
      fail_at(join->position, ErrorCode::kSyntax,
              "a comma in FROM is a union and cannot be mixed with JOIN; write JOIN throughout, "
              "or put the union in a subquery");
    }
    select.joins.push_back(std::move(*join));
  }
}

void read_group_by(Cursor& in, Select& select) {
  in.expect("BY");
  select.group_by_all = in.accept("ALL");
  if (select.group_by_all) {
    return;
  }
  do {
    select.group_by.push_back(read_expression(in));
  } while (in.accept(","));
}

Select read_select(Cursor& in) {
  Select select{.position = in.position()};
  in.expect("SELECT");
  select.distinct = in.accept("DISTINCT");
  if (select.distinct && in.token().is("ON")) {
    in.fail_unsupported("DISTINCT ON", "use GROUP BY with arg_min or arg_max");
  }
  select.items.reserve(kUsualListLength);
  do {
    select.items.push_back(read_select_item(in));
  } while (in.accept(",") && !(in.token().is("FROM") && !in.at_name()));
  if (in.accept("FROM")) {
    read_from(in, select);
  }
  if (in.accept("WHERE")) {
    select.where = read_expression(in);
  }
  if (in.accept("GROUP")) {
    read_group_by(in, select);
  }
  if (in.accept("HAVING")) {
    select.having = read_expression(in);
  }
  return select;
}

void read_values_as_selects(Cursor& in, std::vector<Select>& selects) {
  for (std::vector<Expr>& row : read_values(in)) {
    Select& select = selects.emplace_back(Select{.position = row[0].position});
    for (Expr& value : row) {
      Name name{.text = fmt::format("col{}", select.items.size()), .position = value.position};
      select.items.push_back({std::move(value), std::move(name)});
    }
  }
}

void read_branch(Cursor& in, std::vector<Select>& selects) {
  const std::size_t position = in.position();
  if (in.token().is("(")) {
    selects.push_back(all_of(read_parenthesized_query(in), position));
  } else if (in.token().is("VALUES")) {
    read_values_as_selects(in, selects);
  } else {
    selects.push_back(read_select(in));
  }
  if (in.token().is("INTERSECT") || in.token().is("EXCEPT")) {
    in.fail_unsupported(absl::AsciiStrToUpper(std::string(in.token().text)),
                        "use IN or NOT IN with a subquery");
  }
}

/// The last plain UNION removes the duplicates of all branches up to its own, so that one DISTINCT
/// serves a chain of any length.
std::vector<Select> read_union(Cursor& in) {
  std::vector<Select> selects;
  std::size_t distinct_branches = 0;
  read_branch(in, selects);
  while (in.accept("UNION")) {
    const bool keeps_duplicates = in.accept("ALL");
    if (!keeps_duplicates) {
      in.accept("DISTINCT");
    }
    read_branch(in, selects);
    distinct_branches = keeps_duplicates ? distinct_branches : selects.size();
  }
  if (distinct_branches > 0) {
    const std::size_t position = selects[0].position;
    const auto rest = selects.begin() + distinct_branches;
    Query leading{.selects = {std::move_iterator(selects.begin()), std::move_iterator(rest)}};
    selects.erase(selects.begin() + 1, rest);
    selects[0] = all_of(std::move(leading), position);
    selects[0].distinct = true;
  }
  return selects;
}

NamedQuery read_named_query(Cursor& in) {
  if (in.token().is("RECURSIVE") && !in.next_token().is("AS")) {
    in.fail_unsupported("WITH RECURSIVE", "a WITH query can use only those before it");
  }
  in.count_plan_level();
  NamedQuery named{.name = in.take_name("a name for the query")};
  if (in.at("(")) {
    named.column_aliases = read_name_list(in);
  }
  in.expect("AS");
  named.query = shared(read_parenthesized_query(in));
  return named;
}

OrderItem read_direction(Cursor& in, Expr key) {
  OrderItem item{.expression = std::move(key)};
  item.descending = !in.accept("ASC") && in.accept("DESC");
  if (in.accept("NULLS") && !in.accept("LAST")) {
    in.expect("FIRST");
    item.nulls = NullOrder::kFirst;
  }
  return item;
}

std::vector<OrderItem> read_order_by(Cursor& in) {
  in.expect("BY");
  if (in.token().is("ALL")) {
    return {read_direction(in, star_at(in.take().position))};
  }
  std::vector<OrderItem> items;
  do {
    items.push_back(read_direction(in, read_expression(in)));
  } while (in.accept(","));
  return items;
}

void accept_limit(Cursor& in, Query& query) {
  if (!in.accept("LIMIT") || in.accept("ALL")) {
    return;
  }
  query.limit = read_expression(in);
  if (!query.offset && in.accept(",")) {
    query.offset = std::exchange(query.limit, read_expression(in));
  }
}

}  // namespace

bool at_query(const Cursor& in) {
  const Token& token = in.token();
  return token.is("SELECT") || token.is("WITH") || (token.is("VALUES") && in.next_token().is("("));
}

Query read_query(Cursor& in) {
  Query query;
  if (in.accept("WITH")) {
    do {
      query.with.push_back(read_named_query(in));
    } while (in.accept(","));
  }
  query.selects = read_union(in);
  if (in.accept("ORDER")) {
    query.order_by = read_order_by(in);
  }
  accept_limit(in, query);
  if (!query.offset && in.accept("OFFSET")) {
    query.offset = read_expression(in);
    if (!query.limit) {
      accept_limit(in, query);
    }
  }
  return query;
}

std::vector<Name> read_name_list(Cursor& in) {
  std::vector<Name> names;
  in.expect("(");
  do {
    names.push_back(in.take_dotted_name("a column name"));
  } while (in.accept(","));
  in.expect(")");
  return names;
}

std::vector<std::vector<Expr>> read_values(Cursor& in) {
  std::vector<std::vector<Expr>> rows;
  in.expect("VALUES");
  do {
    const std::size_t position = in.position();
    std::vector<Expr> row;
    row.reserve(rows.empty() ? 0 : rows[0].size());
    in.expect("(");
    do {
      row.push_back(read_expression(in));
    } while (in.accept(","));
    in.expect(")");
    if (!rows.empty() && row.size() != rows[0].size()) {
      fail_at(position, ErrorCode::kSyntax, "this row has {} values, but the first has {}",
              row.size(), rows[0].size());
    }
    rows.push_back(std::move(row));
  } while (in.accept(","));
  return rows;
}

}  // namespace hermod::sql
