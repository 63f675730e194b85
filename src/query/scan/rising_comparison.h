#pragma once

#include "query/expression/expression.h"
#include "query/scan/scan_request.h"

namespace hermod::query {

/// Restates comparisons of a rising function, such as `date_trunc('day', ts) = '2026-03-01'`, as
/// ranges of its column, which bounds can prune. The result agrees with the condition on every row
/// of the request's snapshot.
ExpressionPtr invert_rising_comparisons(const ExpressionPtr& condition, const ScanRequest& request);

}  // namespace hermod::query
