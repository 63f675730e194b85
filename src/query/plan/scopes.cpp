#include "query/plan/scopes.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "query/expression/build.h"
#include "sql/printer.h"

namespace hermod::query {
namespace {

const AggregateFunction* aggregate_called_by(const sql::Expr& node) {
  return node.kind == sql::ExprKind::kCall ? find_aggregate(node.name) : nullptr;
}

ExpressionPtr key_equal_to(const Expression& expression, const logical::Aggregate& groups) {
  for (std::size_t key = 0; key < groups.keys.size(); ++key) {
    if (same_expression(expression, *groups.keys[key])) {
      return make_input(groups.first_key_slot + key, expression.type,
                        expression.is_input() ? expression.name : to_string(expression));
    }
  }
  return nullptr;
}

}  // namespace

bool contains_aggregate(const sql::Expr& expression) {
  return aggregate_called_by(expression) != nullptr ||
         std::any_of(expression.operands.begin(), expression.operands.end(), contains_aggregate);
}

ExpressionPtr over_groups(const ExpressionPtr& expression, const logical::Aggregate& groups) {
  bool needs_more = false;
  ExpressionPtr result = rewrite(expression, [&](const ExpressionPtr& node) {
    ExpressionPtr key = node->is_constant() ? nullptr : key_equal_to(*node, groups);
    needs_more = needs_more || (key == nullptr && node->is_input());
    return key;
  });
  return needs_more ? nullptr : result;
}

RowScope::RowScope(const BoundRows& rows, StatementBinder& binder, const Surroundings& surroundings,
                   SelectList* list)
    : Scope(binder.now()), rows_(rows), binder_(binder), surroundings_(surroundings), list_(list) {}

ExpressionPtr RowScope::column(const sql::Expr& reference) {
  if (const NamedColumn* found = rows_.find(reference.path)) {
    return found->value;
  }
  ExpressionPtr aliased = list_ != nullptr ? list_->bind_alias(reference, *this) : nullptr;
  if (aliased == nullptr) {
    fail_unknown(reference);
  }
  return aliased;
}

void RowScope::fail_unknown(const sql::Expr& reference) const {
  for (const Surroundings* level = &surroundings_; level != nullptr; level = level->outer) {
    if (level->outer_rows != nullptr && level->outer_rows->find(reference.path) != nullptr) {
      fail_at(
          reference.position, ErrorCode::kUnknownColumn,
          R"(a subquery cannot use "{}" of the query around it; write a JOIN, or IN (SELECT ...))",
          sql::dotted(reference.path));
    }
  }
  rows_.fail_unknown(reference.path,
                     list_ != nullptr ? list_->aliases() : std::vector<std::string>());
}

std::vector<ExpressionPtr> RowScope::string_columns() {
  std::vector<ExpressionPtr> strings;
  for (const NamedColumn& each : rows_.columns) {
    if (is_string(each.value->type)) {
      strings.push_back(each.value);
    }
  }
  return strings;
}

std::vector<Batch> RowScope::run_subquery(const sql::Expr& node) {
  return binder_.run_subquery(node, {.outer_rows = &rows_, .outer = &surroundings_});
}

std::vector<std::string> RowScope::aggregate_names() const {
  std::vector<std::string> names;
  for (const AggregateFunction& function : aggregate_functions()) {
    names.emplace_back(function.name);
  }
  return names;
}

GroupScope::GroupScope(std::vector<ExpressionPtr> keys, RowScope& rows, SelectList& list,
                       StatementBinder& binder)
    : Scope(binder.now()),
      rows_(rows),
      list_(list),
      binder_(binder),
      aggregate_{.first_key_slot = binder.new_slots(keys.size()), .keys = std::move(keys)} {}

ExpressionPtr GroupScope::substitute(const sql::Expr& node) {
  if (const AggregateFunction* function = aggregate_called_by(node)) {
    return aggregate(*function, node);
  }
  return computed_key(node);
}

ExpressionPtr GroupScope::aggregate(const AggregateFunction& function, const sql::Expr& call) {
  std::vector<ExpressionPtr> arguments;
  for (const sql::Expr& operand : call.operands) {
    arguments.push_back(bind_expression(operand, rows_));
  }
  AggregateCall bound = make_aggregate_call(
      function, std::move(arguments), call.distinct ? Duplicates::kDropped : Duplicates::kKept,
      call.filter != nullptr ? bind_condition(*call.filter, rows_) : nullptr);

  std::vector<AggregateCall>& calls = aggregate_.calls;
  const auto is_same = [&](const AggregateCall& known) { return same_call(known, bound); };
  const std::size_t index = std::find_if(calls.begin(), calls.end(), is_same) - calls.begin();
  if (index == calls.size()) {
    calls.push_back(std::move(bound));
    aggregate_.call_slots.push_back(binder_.new_slots(1));
  }
  return make_input(aggregate_.call_slots[index], calls[index].type, to_string(calls[index]));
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
    const ExpressionPtr bound = bind_expression(node, rows_);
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
  const NamedColumn* found = rows_.rows().find(reference.path);
  ExpressionPtr bound = found != nullptr ? over_groups(found->value, aggregate_) : nullptr;
  if (bound == nullptr) {
    bound = list_.bind_alias(reference, *this);
  }
  if (bound != nullptr) {
    return bound;
  }
  if (found == nullptr) {
    rows_.fail_unknown(reference);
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

std::vector<Batch> GroupScope::run_subquery(const sql::Expr& node) {
  return rows_.run_subquery(node);
}

std::vector<std::string> GroupScope::aggregate_names() const {
  return rows_.aggregate_names();
}

}  // namespace hermod::query
