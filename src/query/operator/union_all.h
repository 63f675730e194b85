#pragma once

#include <vector>

#include "query/operator/operator.h"

namespace hermod::query {

/// The rows of one input after another. There is at least one, and all have the same types.
OperatorPtr make_union_all(std::vector<OperatorPtr> inputs);

}  // namespace hermod::query
