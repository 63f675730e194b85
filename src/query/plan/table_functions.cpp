#include "query/plan/table_functions.h"

#include <absl/strings/ascii.h>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/expression/evaluator.h"
#include "query/expression/interval_binder.h"
#include "query/plan/scopes.h"
#include "query/plan/special_function.h"

namespace hermod::query {
namespace {

std::int64_t slot_of(const ExpressionPtr& argument, Type type) {
  const Value value = evaluate_constant(make_cast(argument, type));
  if (value.is_null()) {
    fail(ErrorCode::kInvalidValue, "a series cannot start, stop or step by NULL");
  }
  return value.slot();
}

Series bind_series(std::span<const sql::Expr> arguments, Scope& scope) {
  const bool of_times = arguments.size() == 3 && is_interval(arguments[2]);
  Series series{.type = of_times ? Type::kTimestamp : Type::kBigint, .step = {.nanoseconds = 1}};
  const auto slot_at = [&](std::size_t index) {
    return slot_of(bind_expression(arguments[index], scope), series.type);
  };
  series.first = arguments.size() > 1 ? slot_at(0) : 0;
  series.last = slot_at(arguments.size() > 1 ? 1 : 0);
  if (of_times) {
    const BoundInterval step = bind_interval(arguments[2], scope);
    series.step = {.months = slot_of(step.months, Type::kBigint),
                   .nanoseconds = slot_of(step.nanoseconds, Type::kBigint)};
  } else if (arguments.size() == 3) {
    series.step.nanoseconds = slot_at(2);
  }
  const bool falls = series.step.months < 0 || series.step.nanoseconds < 0;
  if (series.rises() == falls) {
    fail_at(arguments.back().position, ErrorCode::kInvalidValue,
            "the step of a series must be either positive or negative");
  }
  return series;
}

}  // namespace

BoundRows bind_table_function(const sql::TableRef& table, StatementBinder& binder,
                              const Surroundings& surroundings) {
  const std::string name = absl::AsciiStrToLower(table.name.text);
  if (name != "range" && name != "generate_series") {
    fail_at(table.name.position, ErrorCode::kUnknownFunction,
            R"(FROM takes the functions range() and generate_series(), not "{}"; {})", name,
            name == "unnest" ? "put it in the select list" : "read files with hermod load");
  }
  check_argument_count({name, "start[, stop, step]"}, table.arguments->size());
  const BoundRows no_rows;
  RowScope scope(no_rows, binder, surroundings);
  Series series = bind_series(*table.arguments, scope);
  if (name == "range") {
    series.last =
        slot_of(make_call(series.rises() ? "-" : "+", {make_bigint(series.last), make_bigint(1)}),
                Type::kBigint);
  }
  const logical::Slot slot = binder.new_slots(1);
  return {.node = logical::make_node(logical::Sequence{slot, series}),
          .columns = {{name, make_input(slot, series.type, name)}}};
}

}  // namespace hermod::query
