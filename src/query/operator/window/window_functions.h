#pragma once

#include "query/operator/window/partitions.h"

namespace hermod::query {

/// The call's result for each row.
Vector compute_window_call(const WindowCall& call, const WindowPartitions& partitions,
                           QueryContext& context);

}  // namespace hermod::query
