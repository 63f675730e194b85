#pragma once

#include <cstddef>

#include "sort/sorter.h"

namespace hermod::sort {

/// Sorts rows that come in the order of the request's first `prefix_keys` keys already. Only rows
/// that tie in those need to meet, so the stream is sorted a few groups at a time; a group spills
/// only if it outgrows the budget by itself. Stable.
BatchStreamPtr sort_within_prefix(BatchStreamPtr input, std::size_t prefix_keys,
                                  SortRequest request, SortResources resources);

}  // namespace hermod::sort
