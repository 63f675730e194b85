#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.h"
#include "base/thread_pool.h"
#include "base/vector.h"
#include "sort/ordering.h"

namespace hermod::sort {

/// Row numbers, in the order in which to take the rows.
using Permutation = Buffer<std::uint32_t>;

inline constexpr std::size_t kMaxOrderedRows = 0xffff'ffff;
/// The most that order_rows allocates for each row, its result included.
inline constexpr std::size_t kOrderBytesPerRow = 20;

/// The rows of a batch in the order of the keys; ties keep their order. Rows that are in order
/// already, or in a few sorted runs, are merged and not sorted again.
///
/// Returns only the `wanted` ranks, and leaves unsorted what lies outside them. Columns that are
/// not keys may be default Vectors.
Permutation order_rows(const Batch& rows, SortKeys keys, const Workers& workers = {},
                       Ranks wanted = {});

/// The wanted part of a whole permutation.
Permutation keep_ranks(Permutation order, Ranks wanted);

}  // namespace hermod::sort
