#pragma once

#include <cstddef>
#include <optional>

#include "sort/order_rows.h"

namespace hermod::sort {

/// The most distinct keys that a group sort takes.
inline constexpr std::size_t kMaxSortGroups = std::size_t{1} << 16;

enum class TiedRows {
  kDistinct,
  /// Nothing but their keys is read, so any one of them may stand for all.
  kAlike,
};

/// What order_rows returns, for rows with few distinct keys: counts each group's rows, sorts the
/// groups, and puts every row straight into its place. Gives up, soon, if there are too many
/// groups or the keys do not pack into 64 bits.
std::optional<Permutation> order_rows_by_groups(const Batch& rows, SortKeys keys,
                                                const Workers& workers = {},
                                                TiedRows ties = TiedRows::kDistinct);

}  // namespace hermod::sort
