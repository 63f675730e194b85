#pragma once

#include <span>
#include <vector>

#include "query/context.h"
#include "query/operator/operator.h"
#include "query/plan/logical.h"

namespace hermod::query::logical {

/// The operators that give `outputs` for each of the node's rows, and read no column in vain.
/// Takes what it needs out of the node.
OperatorPtr lower(Node& node, std::span<const ExpressionPtr> outputs, QueryContext& context);

}  // namespace hermod::query::logical
