#include "query/plan/subqueries.h"

#include <absl/container/flat_hash_map.h>

#include <mutex>
#include <utility>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/expression/kernel.h"
#include "query/expression/node.h"
#include "query/expression/sort_key.h"
#include "query/plan/correlation.h"
#include "query/plan/lowering.h"
#include "query/plan/select.h"
#include "query/plan/statement_binder.h"
#include "query/scan/scan_operator.h"

namespace hermod::query {
namespace {

using sql::ExprKind;
using Values = std::span<const ExpressionPtr>;

[[noreturn]] void fail_several_rows() {
  fail(ErrorCode::kInvalidValue,
       "a subquery that is used as a value gave more than one row; add LIMIT 1, or use IN");
}

/// How many columns the subquery must select; none for EXISTS, which takes any.
std::size_t width_of(const sql::Expr& node) {
  if (node.kind == ExprKind::kInQuery && node.operands[0].kind == ExprKind::kRow) {
    return node.operands[0].operands.size();
  }
  return node.kind == ExprKind::kExists ? 0 : 1;
}

Type compared_type(const ExpressionPtr& inner, const ExpressionPtr& outer) {
  make_comparison(Comparison::kEqual, inner, outer);  // Throws if they cannot be compared.
  return common_type(inner->type, outer->type)
      .value_or(is_string(inner->type) ? outer->type : inner->type);
}

ExpressionPtr has_null(Values values) {
  std::vector<ExpressionPtr> tests;
  for (const ExpressionPtr& value : values) {
    tests.push_back(make_is_null(value));
  }
  return make_or(std::move(tests));
}

ExpressionPtr null_unless(const ExpressionPtr& condition, const ExpressionPtr& value) {
  return make_case({condition, value, make_constant(Value())});
}

/// One string for all the values; NULL if any is, since that equals nothing.
ExpressionPtr key_of(Values values) {
  return null_unless(make_not(has_null(values)), make_sort_key({values.begin(), values.end()}));
}

ExpressionPtr is_among(const ExpressionPtr& key, const Vector& keys) {
  return make_coalesce({make_in_values(key, {&keys, 1}), make_constant(Value::boolean(false))});
}

/// `rows` has the keys, the sought values with their keys, and the keys of the rows with a NULL.
ExpressionPtr look_up_membership(Values values, std::size_t width, const Batch& rows) {
  const ExpressionPtr key = key_of(values.subspan(width));
  const ExpressionPtr unknown =
      make_or({is_among(key, rows.columns[2]),
               make_and({has_null(values.first(width)), is_among(key, rows.columns[0])})});
  return make_or({is_among(key_of(values), rows.columns[1]),
                  make_and({unknown, make_constant(Value::null(Type::kBoolean))})});
}

/// The values of a subquery, by their keys. Any thread may call.
class ValuesByKey {
 public:
  ValuesByKey(Batch rows, Value otherwise)
      : rows_(std::move(rows)), otherwise_(std::move(otherwise)) {
    const Vector& keys = rows_.columns[0];
    for (std::size_t row = 0; row < rows_.row_count; ++row) {
      if (!keys.is_null(row) && !row_of_.emplace(keys.string_at(row), row).second) {
        row_of_[keys.string_at(row)] = kSeveralRows;
      }
    }
  }

  Vector find(const Vector& keys) const {
    VectorBuilder values(otherwise_.type());
    for (std::size_t row = 0; row < keys.size(); ++row) {
      const auto found = keys.is_null(row) ? row_of_.end() : row_of_.find(keys.string_at(row));
      if (found == row_of_.end()) {
        values.add(otherwise_);
      } else if (found->second == kSeveralRows) {
        fail_several_rows();
      } else {
        values.add(rows_.columns[1], found->second);
      }
    }
    return values.finish();
  }

 private:
  static constexpr std::size_t kSeveralRows = ~std::size_t{0};

  const Batch rows_;
  const Value otherwise_;
  absl::flat_hash_map<std::string_view, std::size_t> row_of_;
};

ExpressionPtr look_up_value(const sql::Expr& node, ExpressionPtr key, const Batch& rows,
                            const Expression& otherwise) {
  const auto values = std::make_shared<const ValuesByKey>(rows, otherwise.value);
  return finish_node({.kind = Expression::Kind::kCall,
                      .type = otherwise.type,
                      .refinement = otherwise.refinement,
                      .children = {std::move(key)},
                      .name = "subquery",
                      // Tells one subquery from another in same_expression().
                      .value = Value::bigint(reinterpret_cast<std::intptr_t>(node.query.get())),
                      .kernel = [values](Arguments keys) { return values->find(keys[0]); },
                      .fallible = true});
}

ExpressionPtr only_value(const Batch& rows, const ExpressionPtr& otherwise) {
  if (rows.row_count > 1) {
    fail_several_rows();
  }
  return rows.row_count == 0
             ? otherwise
             : refined(make_constant(rows.columns[0].value_at(0)), otherwise->refinement);
}

}  // namespace

ExpressionPtr Subqueries::bind(const sql::Expr& node, Scope& scope,
                               const Surroundings& surroundings) {
  auto known = results_.find(node.query.get());
  if (known == results_.end()) {
    known = results_.emplace(node.query.get(), run(node, scope, surroundings)).first;
  }
  const Result& result = known->second;
  const Batch& rows = result.rows;
  if (!result.is_lookup) {
    if (node.kind == ExprKind::kInQuery) {
      return make_in_values(bind_expression(node.operands[0], scope), rows.columns);
    }
    return node.kind == ExprKind::kExists ? make_constant(Value::boolean(rows.row_count > 0))
                                          : only_value(rows, result.otherwise);
  }
  std::vector<ExpressionPtr> values = outer_values(node, result, scope);
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = make_cast(values[index], result.compared_types[index]);
  }
  if (node.kind == ExprKind::kInQuery) {
    return look_up_membership(values, width_of(node), rows);
  }
  return node.kind == ExprKind::kExists
             ? is_among(key_of(values), rows.columns[0])
             : look_up_value(node, key_of(values), rows, *result.otherwise);
}

Subqueries::Result Subqueries::run(const sql::Expr& node, Scope& scope,
                                   const Surroundings& surroundings) {
  const std::optional<Correlation> correlation = find_correlation(node, binder_, surroundings);
  BoundRows rows = binder_.bind(correlation ? correlation->query : *node.query, surroundings);
  Result result{.is_lookup = correlation || width_of(node) > 1};
  if (correlation) {
    result.outer_keys = correlation->outer_keys;
  }
  const std::size_t selected = rows.columns.size() - result.outer_keys.size();
  if (node.kind != ExprKind::kExists && selected != width_of(node)) {
    fail(ErrorCode::kTypeMismatch, "this subquery must select {} column{}, not {}", width_of(node),
         width_of(node) == 1 ? "" : "s", selected);
  }
  if (node.kind == ExprKind::kScalarQuery) {
    const Expression& value = *rows.columns[0].value;
    result.otherwise = refined(make_constant(Value::null(value.type)), value.refinement);
  }
  if (correlation && correlation->total_of_nothing) {
    result.otherwise = only_value(
        collect(binder_.bind(*correlation->total_of_nothing, surroundings)), result.otherwise);
  }
  if (result.is_lookup) {
    shape_for_lookup(node, scope, rows, result);
  } else if (node.kind == ExprKind::kInQuery) {
    keep_distinct(rows, binder_);
  } else if (node.kind == ExprKind::kExists) {
    binder_.placement().drop_order(rows.node);
    binder_.placement().add_limit(rows.node, {.end = 1});
  } else {
    binder_.placement().add_limit(rows.node, {.end = 2});
  }
  result.rows = collect(std::move(rows));
  return result;
}

std::vector<ExpressionPtr> Subqueries::outer_values(const sql::Expr& node, const Result& result,
                                                    Scope& scope) {
  std::vector<ExpressionPtr> values;
  if (node.kind == ExprKind::kInQuery) {
    values = bind_row(node.operands[0], scope);
  }
  for (const sql::Expr* key : result.outer_keys) {
    values.push_back(bind_expression(*key, scope));
  }
  return values;
}

void Subqueries::shape_for_lookup(const sql::Expr& node, Scope& scope, BoundRows& rows,
                                  Result& result) {
  const std::vector<ExpressionPtr> outer = outer_values(node, result, scope);
  const NamedColumn value = rows.columns.front();
  rows.columns.erase(rows.columns.begin(), rows.columns.end() - std::ssize(outer));
  if (node.kind != ExprKind::kScalarQuery) {
    keep_distinct(rows, binder_);
  }
  std::vector<ExpressionPtr> inner = rows.values();
  for (std::size_t index = 0; index < inner.size(); ++index) {
    const Type type = result.compared_types.emplace_back(compared_type(inner[index], outer[index]));
    inner[index] = make_cast(inner[index], type);
  }
  const ExpressionPtr key = key_of(Values(inner).last(result.outer_keys.size()));
  rows.columns = {{.value = key}};
  if (node.kind == ExprKind::kScalarQuery) {
    rows.columns.push_back(value);
  } else if (node.kind == ExprKind::kInQuery) {
    rows.columns.push_back({.value = key_of(inner)});
    rows.columns.push_back({.value = null_unless(has_null(inner), key)});
  }
}

Batch Subqueries::collect(BoundRows rows) {
  // The copy here, and the set that is made of it.
  constexpr std::size_t kCopies = 3;
  const OperatorPtr root = logical::lower(*rows.node, rows.values(), context_);
  std::vector<VectorBuilder> builders(root->types().begin(), root->types().end());
  const std::size_t held_before = memory_.bytes();
  Batch all;
  std::mutex mutex;
  root->run(context_, [&](std::size_t /*worker*/, const Batch& batch) {
    const std::lock_guard lock(mutex);
    std::size_t bytes = 0;
    for (std::size_t column = 0; column < builders.size(); ++column) {
      builders[column].add_all(batch.columns[column]);
      bytes += builders[column].allocated_bytes();
    }
    all.row_count += batch.row_count;
    context_.reserve(memory_, held_before + kCopies * bytes, "The result of a subquery",
                     "Narrow the subquery or write a JOIN");
    return Flow::kMore;
  });
  report_scans(*root);
  for (VectorBuilder& builder : builders) {
    all.columns.push_back(builder.finish());
  }
  return all;
}

}  // namespace hermod::query
