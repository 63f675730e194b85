#pragma once

#include <vector>

#include "query/expression/expression.h"
#include "query/operator/operator.h"

namespace hermod::query {

/// A column for each expression over the input's columns. Keeps the order of the rows.
/// Gives the input itself if that has just those columns.
OperatorPtr make_project(OperatorPtr input, std::vector<ExpressionPtr> expressions);

}  // namespace hermod::query
