#include "query/plan/correlation.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "query/plan/aggregates.h"
#include "query/plan/from_clause.h"

namespace hermod::query {
namespace {

using sql::Expr;
using sql::ExprKind;

Expr literal(Value value) {
  return {.kind = ExprKind::kLiteral, .value = std::move(value)};
}

template <typename Test>
bool any_column(const Expr& expression, Test test) {
  return sql::any_node(
      expression, [&](const Expr& node) { return node.kind == ExprKind::kColumn && test(node); });
}

/// Takes a WHERE apart.
struct Conjuncts {
  void add(const Expr& condition) {
    if (condition.kind == ExprKind::kAnd) {
      std::ranges::for_each(condition.operands, [&](const Expr& part) { add(part); });
    } else if (condition.kind != ExprKind::kEqual ||
               !(try_pair(condition, 0) || try_pair(condition, 1))) {
      rest.operands.push_back(condition);
    }
  }

  bool try_pair(const Expr& equality, std::size_t outer_side) {
    const auto is_inner = [&](const Expr& column) { return inner.find(column.path) != nullptr; };
    const auto is_outer = [&](const Expr& column) {
      return !is_inner(column) && outer.find(column.path) != nullptr;
    };
    const Expr& outer_key = equality.operands[outer_side];
    const Expr& inner_key = equality.operands[1 - outer_side];
    if (!any_column(outer_key, is_outer) || any_column(outer_key, is_inner) ||
        any_column(inner_key, is_outer) || !any_column(inner_key, is_inner)) {
      return false;
    }
    outer_keys.push_back(&outer_key);
    inner_keys.push_back(inner_key);
    return true;
  }

  const BoundRows& inner;
  const BoundRows& outer;
  std::vector<const Expr*> outer_keys = {};
  std::vector<Expr> inner_keys = {};
  Expr rest = {.kind = ExprKind::kAnd, .operands = {literal(Value::boolean(true))}};
};

/// Whether the rows of each key come out the same when those of all keys are read together.
bool can_run_for_all_keys(const sql::Query& query) {
  const sql::Select& select = query.selects.front();
  const auto has_window = [](const sql::SelectItem& item) {
    return sql::any_node(item.expression,
                         [](const Expr& node) { return sql::clauses_of(node).window.has_value(); });
  };
  const bool limit_is_one = query.limit && query.limit->kind == ExprKind::kLiteral &&
                            query.limit->value == Value::bigint(1);
  return query.selects.size() == 1 && select.where && !query.offset &&
         (!query.limit || limit_is_one) && !select.qualify && select.distinct_on.empty() &&
         select.grouping_sets.empty() && std::ranges::none_of(select.items, has_window);
}

}  // namespace

std::optional<Correlation> find_correlation(const Expr& node, StatementBinder& binder,
                                            const Surroundings& surroundings) {
  const sql::Query& written = *node.query;
  const sql::Select& original = written.selects.front();
  const BoundRows& outer = *surroundings.outer_rows;
  const auto may_be_outer = [&](const Expr& column) {
    const sql::Name name = joined_name(column.path);
    return column.path.size() > 1 || std::ranges::any_of(outer.columns, [&](const auto& each) {
             return can_mean(name, each.name);
           });
  };
  if (!can_run_for_all_keys(written) || !any_column(*original.where, may_be_outer)) {
    return std::nullopt;
  }
  const BoundRows inner =
      bind_from(original, binder, {.with = written.with, .outer = &surroundings});
  Conjuncts where{inner, outer};
  where.add(*original.where);

  const auto aggregates = [](const sql::SelectItem& item) {
    return contains_aggregate(item.expression);
  };
  const bool has_keys = !original.group_by.empty() ||
                        (original.group_by_all && !std::ranges::all_of(original.items, aggregates));
  const bool is_total =
      !has_keys && (original.having || std::ranges::any_of(original.items, aggregates));
  // The parser spells GROUP BY () as HAVING true.
  const bool may_drop_total = original.having && original.having->value != Value::boolean(true);
  if (where.outer_keys.empty() ||
      (is_total && (may_drop_total || node.kind != ExprKind::kScalarQuery))) {
    return std::nullopt;
  }

  Correlation correlation{.query = written, .outer_keys = where.outer_keys};
  if (is_total) {
    correlation.total_of_nothing = written;
    correlation.total_of_nothing->selects.front().where = literal(Value::boolean(false));
  }
  sql::Select& select = correlation.query.selects.front();
  select.where = std::move(where.rest);
  // Named, since in DISTINCT ON a bare column would mean the subquery's own alias of that name.
  std::vector<Expr> key_names;
  for (const Expr& key : where.inner_keys) {
    const sql::Name name{.text = fmt::format("(key {})", key_names.size()), .quoted = true};
    select.items.push_back({.expression = key, .alias = name});
    key_names.push_back({.kind = ExprKind::kColumn, .position = key.position, .path = {name}});
    if (has_keys || is_total) {
      select.group_by.push_back(key);
    }
  }
  if (std::exchange(correlation.query.limit, std::nullopt) && node.kind != ExprKind::kExists) {
    select.distinct = false;
    select.distinct_on = std::move(key_names);
  }
  return correlation;
}

}  // namespace hermod::query
