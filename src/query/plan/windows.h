#pragma once

#include <functional>
#include <span>

#include "query/expression/binder.h"
#include "query/operator/window/window.h"
#include "sql/query.h"

namespace hermod::query {

/// Has a request of one call computed, and returns an input that will hold its result.
using AddWindow = std::function<ExpressionPtr(WindowRequest)>;

/// Null unless the call is of a window function or an aggregate, with OVER. `named` is the WINDOW
/// clause.
ExpressionPtr bind_window_call(const sql::Expr& call, std::span<const sql::NamedWindow> named,
                               Scope& scope, const AddWindow& add);

}  // namespace hermod::query
