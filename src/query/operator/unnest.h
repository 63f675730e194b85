#pragma once

#include "query/expression/expression.h"
#include "query/operator/operator.h"

namespace hermod::query {

/// Each row once for each item of its list, with that item as a further VARCHAR column.
OperatorPtr make_unnest(OperatorPtr input, ExpressionPtr list);

}  // namespace hermod::query
