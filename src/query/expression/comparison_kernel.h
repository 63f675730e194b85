#pragma once

#include <compare>
#include <cstdint>

#include "query/expression/expression.h"

namespace hermod::query {

/// With no rounding of either. NaN is the greatest.
std::strong_ordering compare_exactly(std::int64_t integer, double real);

/// The sides are both strings, both of one other type, or a BIGINT and a DOUBLE in either order.
Kernel comparison_kernel(Comparison comparison, Type left, Type right);

/// What holds with the sides exchanged.
Comparison mirrored(Comparison comparison);
/// What holds when the comparison is FALSE.
Comparison opposite(Comparison comparison);

}  // namespace hermod::query
