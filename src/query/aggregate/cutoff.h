#pragma once

#include <cstdint>

#include "base/vector.h"
#include "sort/ordering.h"

namespace hermod::query {

/// The rows whose value does not come after the one value of `cutoff`, or all if that is empty.
Buffer<std::uint32_t> rows_up_to(const Vector& cutoff, const Vector& values,
                                 sort::Ordering ordering);

}  // namespace hermod::query
