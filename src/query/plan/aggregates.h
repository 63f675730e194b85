#pragma once

#include <functional>
#include <string_view>

#include "query/aggregate/aggregate_call.h"
#include "query/expression/binder.h"

namespace hermod::query {

bool is_aggregate_name(std::string_view name);
/// Whether the node calls an aggregate over its group, as opposed to over a window.
bool is_group_aggregate(const sql::Expr& node);
/// Not counting those of its subqueries.
bool contains_aggregate(const sql::Expr& expression);

/// Has an aggregate computed, and returns an input that will hold its result.
using AddAggregate = std::function<ExpressionPtr(AggregateCall)>;

/// The call of an aggregate, as an expression of those that the engine computes: `bool_and` is a
/// `min`, and `first` an `arg_min`. Its arguments are bound in `rows`.
ExpressionPtr bind_aggregate(const sql::Expr& call, Scope& rows, const AddAggregate& add);

}  // namespace hermod::query
