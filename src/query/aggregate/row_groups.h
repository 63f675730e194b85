#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/vector.h"

namespace hermod::query {

/// A group's place in the arrays of one GroupTable.
using GroupNumber = std::uint32_t;
using GroupList = std::span<const GroupNumber>;

/// Equally long vectors: the keys of some rows, or the arguments of one call.
using Columns = std::span<const Vector>;

/// The group of each row of a batch.
struct RowGroups {
  std::size_t row_count = 0;
  /// One for each row, or null if all rows are in the group `shared`.
  const GroupNumber* numbers = nullptr;
  GroupNumber shared = 0;

  GroupNumber operator[](std::size_t row) const {
    return numbers != nullptr ? numbers[row] : shared;
  }
};

/// Calls visit(array[numbers[row]], row) for each row. An array that is too large for a core's own
/// cache is fetched ahead.
template <typename T, typename Visit>
[[gnu::always_inline]] inline void visit_scattered(std::span<T> array, GroupList numbers,
                                                   Visit visit) {
  constexpr std::size_t kCachedBytes = 512 << 10;
  constexpr std::size_t kRowsAhead = 32;
  const std::size_t rows = numbers.size();
  std::size_t row = 0;
  if (array.size_bytes() > kCachedBytes) {
    for (; row + kRowsAhead < rows; ++row) {
      __builtin_prefetch(&array[numbers[row + kRowsAhead]], 1);
      visit(array[numbers[row]], row);
    }
  }
  // Reading several numbers ahead of the stores lets their rows be worked on side by side.
  constexpr std::size_t kStep = 8;
  for (; row + kStep <= rows; row += kStep) {
    std::array<GroupNumber, kStep> some;
#pragma GCC unroll 8
    for (std::size_t place = 0; place < kStep; ++place) {
      some[place] = numbers[row + place];
    }
#pragma GCC unroll 8
    for (std::size_t place = 0; place < kStep; ++place) {
      visit(array[some[place]], row + place);
    }
  }
  for (; row < rows; ++row) {
    visit(array[numbers[row]], row);
  }
}

}  // namespace hermod::query
