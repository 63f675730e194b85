#pragma once

#include <vector>

#include "query/operator/operator.h"

namespace hermod::query {

/// Rows that are already in memory, in their order: a system table's, or the one of a SELECT
/// with no FROM.
OperatorPtr make_values(std::vector<Type> types, std::vector<Batch> batches);

}  // namespace hermod::query
