// Queries: WITH, VALUES, set operations, ORDER BY and LIMIT.

#include <absl/strings/ascii.h>

#include <algorithm>
#include <iterator>

#include "base/error.h"
#include "sql/grammar.h"

namespace hermod::sql {
namespace {

QueryPtr shared(Query query) {
  return std::make_shared<const Query>(std::move(query));
}

/// `SELECT * FROM (query)`
Select all_of(Query query, std::size_t position) {
  Select select{.position = position};
  select.items.push_back({star_at(position)});
  select.from.push_back({.name = {.position = position}, .subquery = shared(std::move(query))});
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

// Until read_query() is done with it, a Query has only branches and their operation.

Select as_one_select(Query query) {
  const std::size_t position = query.selects[0].position;
  return query.selects.size() == 1 ? std::move(query.selects[0])
                                   : all_of(std::move(query), position);
}

/// The same rows, in a form to which more branches can be added.
Query as_union_all(Query query) {
  if (query.operation == SetOperation::kUnionAll) {
    return query;
  }
  Query all;
  all.selects.push_back(as_one_select(std::move(query)));
  return all;
}

Query combined(SetOperation operation, Query left, Query right) {
  Query both{.operation = operation};
  both.selects.push_back(as_one_select(std::move(left)));
  both.selects.push_back(as_one_select(std::move(right)));
  return both;
}

/// Makes one `SELECT DISTINCT *` of so many leading branches.
void remove_duplicates(Query& query, std::size_t branches) {
  if (branches == 0) {
    return;
  }
  std::vector<Select>& selects = query.selects;
  const std::size_t position = selects[0].position;
  const auto rest = selects.begin() + static_cast<std::ptrdiff_t>(branches);
  Query leading{.selects = {std::move_iterator(selects.begin()), std::move_iterator(rest)},
                .operation = std::exchange(query.operation, SetOperation::kUnionAll)};
  selects.erase(selects.begin() + 1, rest);
  selects[0] = all_of(std::move(leading), position);
  selects[0].distinct = true;
}

Query read_branch(Cursor& in) {
  const std::size_t position = in.position();
  Query branch;
  if (in.token().is("(")) {
    branch.selects.push_back(all_of(read_parenthesized_query(in), position));
  } else if (in.token().is("VALUES")) {
    read_values_as_selects(in, branch.selects);
  } else {
    branch.selects.push_back(read_select(in));
  }
  return branch;
}

/// INTERSECT or EXCEPT.
bool accept_set_operator(Cursor& in, std::string_view keyword) {
  if (!in.token().is(keyword)) {
    return false;
  }
  in.count_plan_level();
  in.take();
  if (in.token().is("ALL")) {
    in.fail_unsupported(fmt::format("{} ALL", keyword), "leave out ALL, to get distinct rows");
  }
  in.accept("DISTINCT");
  return true;
}

Query read_intersection(Cursor& in) {
  Query query = read_branch(in);
  while (accept_set_operator(in, "INTERSECT")) {
    query = combined(SetOperation::kIntersect, std::move(query), read_branch(in));
  }
  return query;
}

/// The last plain UNION removes the duplicates of all branches up to its own, so that one DISTINCT
/// serves a chain of any length.
Query read_set_operations(Cursor& in) {
  Query query = read_intersection(in);
  std::size_t distinct_branches = 0;
  const auto nest = [&](SetOperation operation) {
    remove_duplicates(query, std::exchange(distinct_branches, 0));
    query = combined(operation, std::move(query), read_intersection(in));
  };
  while (in.at("UNION") || in.token().is("EXCEPT")) {
    if (accept_set_operator(in, "EXCEPT")) {
      nest(SetOperation::kExcept);
      continue;
    }
    in.take();
    const bool keeps_duplicates = in.accept("ALL");
    if (!keeps_duplicates) {
      in.accept("DISTINCT");
    }
    if (in.accept("BY")) {
      in.expect("NAME");
      in.count_plan_level();
      nest(SetOperation::kUnionAllByName);
      remove_duplicates(query, keeps_duplicates ? 0 : query.selects.size());
      continue;
    }
    query = as_union_all(std::move(query));
    Query more = as_union_all(read_intersection(in));
    std::ranges::move(more.selects, std::back_inserter(query.selects));
    distinct_branches = keeps_duplicates ? distinct_branches : query.selects.size();
  }
  remove_duplicates(query, distinct_branches);
  return query;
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
  // Only a hint: the query is run anew for each use.
  if (in.accept("NOT") || in.token().is("MATERIALIZED")) {
    in.expect("MATERIALIZED");
  }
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

void accept_rows_word(Cursor& in) {
  if (in.token().is("ROW") || in.token().is("ROWS")) {
    in.take();
  }
}

/// Follows FETCH: `FIRST 3 ROWS ONLY`.
Expr read_fetch(Cursor& in) {
  if (!in.accept("NEXT")) {
    in.expect("FIRST");
  }
  const bool has_count = !in.token().is("ROW") && !in.token().is("ROWS");
  Expr count = has_count ? read_operand(in) : literal(Value::bigint(1), in.position());
  accept_rows_word(in);
  in.expect("ONLY");
  return count;
}

void accept_limit(Cursor& in, Query& query) {
  if (in.token().is("FETCH")) {
    in.take();
    query.limit = read_fetch(in);
    return;
  }
  if (!in.accept("LIMIT") || in.accept("ALL")) {
    return;
  }
  query.limit = read_expression(in);
  if (!query.offset && in.accept(",")) {
    query.offset = std::exchange(query.limit, std::nullopt);
    if (!in.accept("ALL")) {
      query.limit = read_expression(in);
    }
  }
}

}  // namespace

bool at_query(const Cursor& in) {
  const Token& token = in.token();
  return token.is("SELECT") || token.is("WITH") || (token.is("FROM") && !in.at_name()) ||
         (token.is("VALUES") && in.next_token().is("("));
}

Query read_query(Cursor& in) {
  std::vector<NamedQuery> with;
  if (in.accept("WITH")) {
    do {
      with.push_back(read_named_query(in));
    } while (in.accept(","));
  }
  Query query = read_set_operations(in);
  query.with = std::move(with);
  if (in.accept("ORDER")) {
    query.order_by = read_order_by(in);
  }
  accept_limit(in, query);
  if (!query.offset && in.accept("OFFSET")) {
    query.offset = read_expression(in);
    accept_rows_word(in);
    if (!query.limit) {
      accept_limit(in, query);
    }
  }
  return query;
}

Query read_parenthesized_query(Cursor& in) {
  const Cursor::Nested nested(in);
  in.expect("(");
  Query query = read_query(in);
  in.expect(")");
  return query;
}

std::vector<OrderItem> read_order_by(Cursor& in) {
  in.expect("BY");
  if (in.token().is("ALL")) {
    return {read_direction(in, star_at(in.take().position))};
  }
  std::vector<OrderItem> items;
  do {
    items.push_back(read_direction(in, read_expression(in)));
  } while (accept_list_comma(in));
  return items;
}

bool accept_list_comma(Cursor& in) {
  if (!in.accept(",")) {
    return false;
  }
  const Token& next = in.token();
  const bool starts_clause = !in.at_name() && (next.is("FROM") || next.is("HAVING") ||
                                               next.is("ORDER") || next.is("LIMIT"));
  return !starts_clause && !next.is(")") && !next.is(";") && next.kind != TokenKind::kEnd;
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
