#pragma once

#include "query/expression/expression.h"
#include "query/operator/operator.h"

namespace hermod::query {

/// The input's rows for which the condition is TRUE, in their order.
OperatorPtr make_filter(OperatorPtr input, ExpressionPtr condition);

}  // namespace hermod::query
