#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "index/segment_writer.h"
#include "sort/order_rows.h"

namespace hermod::index {

sort::Permutation order_of(std::span<const RowNumber> rows);
sort::Permutation order_of(std::span<const std::string_view> strings);

/// Rows in the order of some of their columns, at least one. `read_column` gives a key's values.
sort::Permutation order_by_columns(std::span<const SortColumn> order,
                                   const std::function<Vector(ColumnId)>& read_column,
                                   const Workers& workers);

/// Where each of `row_count` rows goes in the target's order.
RowMap place_rows(std::uint32_t row_count, const SegmentTarget& target,
                  const std::function<Vector(ColumnId)>& read_column);

}  // namespace hermod::index
