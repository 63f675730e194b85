#include "query/plan/scopes.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/plan/aggregates.h"
#include "query/plan/special_function.h"
#include "sql/printer.h"

namespace hermod::query {
namespace {

ExpressionPtr key_equal_to(const Expression& expression, const logical::Aggregate& groups) {
  for (std::size_t key = 0; key < groups.keys.size(); ++key) {
    if (same_expression(expression, *groups.keys[key])) {
      return make_input_for(groups.first_key_slot + key, expression,
                            expression.is_input() ? expression.name : to_string(expression));
    }
  }
  return nullptr;
}

}  // namespace

ExpressionPtr over_groups(const ExpressionPtr& expression, const logical::Aggregate& groups) {
  bool needs_more = false;
  ExpressionPtr result = rewrite(expression, [&](const ExpressionPtr& node) {
    ExpressionPtr key = node->is_constant() ? nullptr : key_equal_to(*node, groups);
    needs_more = needs_more || (key == nullptr && node->is_input());
    return key;
  });
  return needs_more ? nullptr : result;
}

SelectScope::SelectScope(const BoundRows& rows, StatementBinder& binder,
                         const Surroundings& surroundings)
    : Scope(binder.now()), rows_(rows), binder_(binder), surroundings_(surroundings) {}

ExpressionPtr SelectScope::substitute(const sql::Expr& node) {
  return added_ != nullptr ? added_->bind(node, *this) : nullptr;
}

ExpressionPtr SelectScope::subquery(const sql::Expr& node) {
  return binder_.subqueries().bind(node, *this, {.outer_rows = &rows_, .outer = &surroundings_});
}

std::vector<std::string> SelectScope::special_function_names() const {
  return listed_names();
}

ExpressionPtr RowScope::column(const sql::Expr& reference) {
  if (const NamedColumn* found = rows().find(reference.path)) {
    return found->value;
  }
  ExpressionPtr aliased = list_ != nullptr ? list_->bind_alias(reference, *this) : nullptr;
  if (aliased == nullptr) {
    fail_unknown(reference);
  }
  return aliased;
}

void RowScope::fail_unknown(const sql::Expr& reference) const {
  for (const Surroundings* level = &surroundings(); level != nullptr; level = level->outer) {
    if (level->outer_rows != nullptr && level->outer_rows->find(reference.path) != nullptr) {
      fail_at(
          reference.position, ErrorCode::kUnknownColumn,
          R"(a subquery can use "{}" of the query right around it only in an = of its WHERE; write a JOIN)",
          sql::dotted(reference.path));
    }
  }
  rows().fail_unknown(reference.path,
                      list_ != nullptr ? list_->aliases() : std::vector<std::string>());
}

std::vector<ExpressionPtr> RowScope::string_columns() {
  std::vector<ExpressionPtr> strings;
  for (const NamedColumn& each : rows().columns) {
    if (is_string(each.value->type)) {
      strings.push_back(each.value);
    }
  }
  return strings;
}

GroupScope::GroupScope(std::vector<ExpressionPtr> keys, const GroupingSets* sets, RowScope& rows,
                       SelectList& list)
    : SelectScope(rows),
      sets_(sets),
      row_scope_(rows),
      list_(list),
      aggregate_{.first_key_slot = binder().new_slots(keys.size()), .keys = std::move(keys)} {}

logical::Aggregate GroupScope::finish() {
  if (sets_ != nullptr) {
    sets_->blank_keys(aggregate_);
  }
  return std::move(aggregate_);
}

ExpressionPtr GroupScope::substitute(const sql::Expr& node) {
  if (is_group_aggregate(node)) {
    return bind_aggregate(node, row_scope_,
                          [&](AggregateCall call) { return add_aggregate(std::move(call)); });
  }
  if (node.kind == sql::ExprKind::kCall && node.name == "grouping") {
    return grouping(node);
  }
  ExpressionPtr added = SelectScope::substitute(node);
  return added != nullptr ? added : computed_key(node);
}

ExpressionPtr GroupScope::add_aggregate(AggregateCall call) {
  std::vector<AggregateCall>& calls = aggregate_.calls;
  const auto is_same = [&](const AggregateCall& known) { return same_call(known, call); };
  const std::size_t index = std::find_if(calls.begin(), calls.end(), is_same) - calls.begin();
  if (index == calls.size()) {
    calls.push_back(std::move(call));
    aggregate_.call_slots.push_back(binder().new_slots(1));
  }
  return make_input(aggregate_.call_slots[index], calls[index].type, to_string(calls[index]));
}

ExpressionPtr GroupScope::grouping(const sql::Expr& call) {
  ExpressionPtr bits = make_bigint(0);
  for (const sql::Expr& operand : call.operands) {
    const ExpressionPtr key = bind_expression(operand, row_scope_);
    if (key_equal_to(*key, aggregate_) == nullptr) {
      fail_at(operand.position, ErrorCode::kBadRequest, "grouping() takes only keys of GROUP BY");
    }
    if (sets_ != nullptr) {
      const ExpressionPtr is_total = make_cast(make_not(sets_->has_key(*key)), Type::kBigint);
      bits = make_call("+", {make_call("*", {bits, make_bigint(2)}), is_total});
    }
  }
  return over_groups(bits, aggregate_);
}

/// The key that the node is, such as `date_trunc('hour', ts)`, however it is spelt.
ExpressionPtr GroupScope::computed_key(const sql::Expr& node) {
  const auto is_column = [](const ExpressionPtr& key) { return key->is_input(); };
  if (node.kind == sql::ExprKind::kLiteral || node.kind == sql::ExprKind::kColumn ||
      node.kind == sql::ExprKind::kInterval ||
      std::all_of(aggregate_.keys.begin(), aggregate_.keys.end(), is_column) ||
      contains_aggregate(node)) {
    return nullptr;
  }
  try {
    const ExpressionPtr bound = bind_expression(node, row_scope_);
    return bound->is_constant() ? nullptr : key_equal_to(*bound, aggregate_);
  } catch (const Error& error) {
    // It may hold an aggregate's alias. Any other mistake is met again when the node is bound.
    if (http_status_of(error.code()) != http_status_of(ErrorCode::kBadRequest) ||
        error.code() == ErrorCode::kLimitExceeded) {
      throw;
    }
    return nullptr;
  }
}

ExpressionPtr GroupScope::column(const sql::Expr& reference) {
  const NamedColumn* found = rows().find(reference.path);
  ExpressionPtr bound = found != nullptr ? over_groups(found->value, aggregate_) : nullptr;
  if (bound == nullptr) {
    bound = list_.bind_alias(reference, *this);
  }
  if (bound != nullptr) {
    return bound;
  }
  if (found == nullptr) {
    row_scope_.fail_unknown(reference);
  }
  return grouped(*found, reference.position);
}

ExpressionPtr GroupScope::grouped(const NamedColumn& column, std::size_t position) const {
  ExpressionPtr bound = over_groups(column.value, aggregate_);
  if (bound == nullptr) {
    fail_at(
        position, ErrorCode::kBadRequest,
        R"("{}" can differ within a group; add it to GROUP BY, or use an aggregate such as min({}))",
        column.name, sql::quote_name(column.name));
  }
  return bound;
}

}  // namespace hermod::query
