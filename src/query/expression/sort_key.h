#pragma once

#include <string_view>
#include <vector>

#include "query/expression/expression.h"
#include "sort/ordering.h"

namespace hermod::query {

/// Several values as one string of bytes that is never NULL. Two are equal if all values are, NULL
/// being equal to NULL, and they compare as the values do. Missing orderings are the default one.
ExpressionPtr make_sort_key(std::vector<ExpressionPtr> values,
                            std::vector<sort::Ordering> orderings = {});

/// The name of such a node. Its value spells the orderings.
inline constexpr std::string_view kSortKeyName = "sort_key";
std::vector<sort::Ordering> orderings_spelt(std::string_view spelt);

}  // namespace hermod::query
