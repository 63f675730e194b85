#pragma once

#include "query/operator/operator.h"

namespace hermod::query {

/// Adds a DOUBLE from 0 up to 1 to each row. This is no expression, since the planner may copy
/// those and compute them any number of times.
OperatorPtr make_random_column(OperatorPtr input);

}  // namespace hermod::query
