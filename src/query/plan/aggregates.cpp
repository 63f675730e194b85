#include "query/plan/aggregates.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/expression/sort_key.h"
#include "query/plan/special_function.h"

namespace hermod::query {
namespace {

bool keeps_meaning(AggregateKind kind, Refinement refinement) {
  using enum AggregateKind;
  if (kind == kSum || kind == kAverage || kind == kContinuousQuantile || kind == kSampleDeviation) {
    return refinement == Refinement::kInterval;
  }
  return kind == kMin || kind == kMax || kind == kArgMin || kind == kArgMax || kind == kMode ||
         kind == kDiscreteQuantile || kind == kApproximateQuantile;
}

/// One call as written, with its parts bound.
class AggregateUse {
 public:
  AggregateUse(const sql::Expr& call, Scope& rows, const AddAggregate& add)
      : call_(call), rows_(rows), add_(add) {
    const sql::CallClauses& clauses = sql::clauses_of(call);
    filter_ = clauses.filter ? bind_condition(*clauses.filter, rows) : nullptr;
    for (const sql::OrderItem& item : clauses.order_by) {
      order_values_.push_back(bind_expression(item.expression, rows));
      orderings_.push_back(ordering_of(item));
    }
  }

  const std::string& name() const { return call_.name; }
  std::size_t size() const { return call_.operands.size(); }
  ExpressionPtr argument(std::size_t index) const {
    return bind_expression(call_.operands[index], rows_);
  }
  bool has_order() const { return !order_values_.empty(); }
  bool ignores_nulls() const { return sql::clauses_of(call_).ignores_nulls; }

  ExpressionPtr order_key() const {
    const auto is_argument = [&](const ExpressionPtr& value) {
      return same_expression(*value, *argument(0));
    };
    if (call_.distinct && !std::ranges::all_of(order_values_, is_argument)) {
      fail(ErrorCode::kBadRequest, "with DISTINCT, {}() can be ordered only by its argument",
           name());
    }
    return has_order() ? make_sort_key(order_values_, orderings_) : make_sort_key({argument(0)});
  }

  /// With this call's DISTINCT and FILTER.
  ExpressionPtr compute(const AggregateFunction& function,
                        std::vector<ExpressionPtr> arguments) const {
    const Refinement refinement = arguments.empty() ? Refinement::kNone : arguments[0]->refinement;
    const Duplicates duplicates = call_.distinct ? Duplicates::kDropped : Duplicates::kKept;
    ExpressionPtr result =
        add_(make_aggregate_call(function, std::move(arguments), duplicates, filter_));
    return keeps_meaning(function.kind, refinement) ? refined(result, refinement) : result;
  }

  ExpressionPtr compute(std::string_view name, std::vector<ExpressionPtr> arguments) const {
    return compute(*find_aggregate(name), std::move(arguments));
  }

  /// A call of one of the engine's own.
  ExpressionPtr compute_as_written() const {
    const bool takes_fraction = find_aggregate(name())->parameters.ends_with("fraction");
    if (takes_fraction && size() == 2 && call_.operands[1].name == "list_value") {
      std::vector<ExpressionPtr> quantiles;
      for (const sql::Expr& fraction : call_.operands[1].operands) {
        quantiles.push_back(compute(name(), {argument(0), bind_expression(fraction, rows_)}));
      }
      return make_call("list_value", std::move(quantiles));
    }
    if (size() == 1 && call_.operands[0].kind == sql::ExprKind::kRow &&
        name().find("count") != std::string::npos) {
      return compute(name(), {make_sort_key(bind_row(call_.operands[0], rows_))});
    }
    if (name() == "any_value" && size() == 1 && has_order()) {
      return compute("arg_min", {argument(0), order_key()});
    }
    std::vector<ExpressionPtr> arguments;
    for (std::size_t index = 0; index < size(); ++index) {
      arguments.push_back(argument(index));
    }
    return compute(name(), std::move(arguments));
  }

 private:
  const sql::Expr& call_;
  Scope& rows_;
  const AddAggregate& add_;
  ExpressionPtr filter_;
  std::vector<ExpressionPtr> order_values_;
  std::vector<sort::Ordering> orderings_;
};

ExpressionPtr of_condition(const AggregateUse& use, std::string_view function) {
  return use.compute(function, {make_condition(use.argument(0))});
}

ExpressionPtr first_or_last(const AggregateUse& use) {
  if (!use.has_order()) {
    fail(ErrorCode::kBadRequest,
         "rows have no order of their own; write {}(x ORDER BY ts), or any_value(x)", use.name());
  }
  const std::string_view pick = use.name() == "first" ? "arg_min" : "arg_max";
  const ExpressionPtr value = use.argument(0);
  const ExpressionPtr key = use.order_key();
  ExpressionPtr picked = use.compute(pick, {value, key});
  if (use.ignores_nulls()) {
    return picked;
  }
  return make_case({use.compute(pick, {make_is_null(value), key}), make_constant(Value()), picked});
}

/// Each piece is gathered with the separator before it, and the first separator is cut off.
ExpressionPtr joined(const AggregateUse& use, const ExpressionPtr& piece,
                     const ExpressionPtr& separator) {
  if (!separator->is_constant()) {
    fail(ErrorCode::kTypeMismatch, "the separator of {}() must be a constant", use.name());
  }
  const ExpressionPtr all =
      use.compute(kConcatenationFunction, {make_call("||", {separator, piece}), use.order_key()});
  return make_call("substring",
                   {all, make_call("+", {make_call("length", {separator}), make_bigint(1)})});
}

ExpressionPtr string_agg(const AggregateUse& use) {
  return joined(use, use.argument(0), use.size() > 1 ? use.argument(1) : make_string(","));
}

ExpressionPtr list(const AggregateUse& use) {
  const ExpressionPtr item =
      make_coalesce({make_call("to_json", {use.argument(0)}), make_string("null")});
  const ExpressionPtr items = joined(use, item, make_string(","));
  return refined(make_call("||", {make_string("["), items, make_string("]")}), Refinement::kList);
}

struct DerivedAggregate {
  SpecialFunction listed;
  ExpressionPtr (*bind)(const AggregateUse& use);
};

constexpr auto kDerived = std::to_array<DerivedAggregate>({
    {{"count_if", "condition", "The rows for which it is true."},
     [](const AggregateUse& use) { return of_condition(use, "sum"); }},
    {{"countif", "condition", "The same as `count_if`."},
     [](const AggregateUse& use) { return of_condition(use, "sum"); }},
    {{"bool_and", "condition", "Whether it is true of all rows."},
     [](const AggregateUse& use) { return of_condition(use, "min"); }},
    {{"bool_or", "condition", "Whether it is true of any."},
     [](const AggregateUse& use) { return of_condition(use, "max"); }},
    {{"first", "x ORDER BY ...", "x in the first row, even if it is NULL."}, first_or_last},
    {{"last", "x ORDER BY ...", "x in the last row, even if it is NULL."}, first_or_last},
    {{"string_agg", "x[, separator] [ORDER BY ...]",
      "The values joined, by default with commas and in their own order."},
     string_agg},
    {{"group_concat", "x[, separator] [ORDER BY ...]", "The same as `string_agg`."}, string_agg},
    {{"list", "x [ORDER BY ...]", "A list of the values, NULLs included."}, list},
    {{"array_agg", "x [ORDER BY ...]", "The same as `list`."}, list},
});

const DerivedAggregate* find_derived(std::string_view name) {
  const auto found =
      std::ranges::find_if(kDerived, [&](const auto& each) { return each.listed.name == name; });
  return found == kDerived.end() ? nullptr : &*found;
}

}  // namespace

std::vector<SpecialFunction> listed_aggregates() {
  std::vector<SpecialFunction> all;
  for (const AggregateFunction& function : aggregate_functions()) {
    all.push_back({function.name, function.parameters, function.description});
  }
  for (const DerivedAggregate& function : kDerived) {
    all.push_back(function.listed);
  }
  return all;
}

bool is_aggregate_name(std::string_view name) {
  return find_aggregate(name) != nullptr || find_derived(name) != nullptr;
}

bool is_group_aggregate(const sql::Expr& node) {
  return node.kind == sql::ExprKind::kCall && !sql::clauses_of(node).window &&
         is_aggregate_name(node.name);
}

bool contains_aggregate(const sql::Expr& expression) {
  return sql::any_node(expression, is_group_aggregate);
}

ExpressionPtr bind_aggregate(const sql::Expr& call, Scope& rows, const AddAggregate& add) {
  const AggregateUse use(call, rows, add);
  const DerivedAggregate* derived = find_derived(call.name);
  if (derived == nullptr) {
    return use.compute_as_written();
  }
  check_argument_count(derived->listed, use.size());
  return derived->bind(use);
}

}  // namespace hermod::query
