#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "query/operator/operator.h"

namespace hermod::query {

/// What OFFSET and LIMIT keep: the rows at the positions from `begin` up to, but without, `end`.
struct RowWindow {
  static constexpr std::uint64_t kNoEnd = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t begin = 0;
  std::uint64_t end = kNoEnd;

  bool has_end() const { return end != kNoEnd; }
  bool keeps_all() const { return begin == 0 && !has_end(); }
  /// What is left when `outer` is applied to the rows that this window keeps.
  RowWindow narrowed(RowWindow outer) const {
    const std::uint64_t size = end - begin;
    return {begin + std::min(outer.begin, size), begin + std::min(outer.end, size)};
  }
};

/// The input's rows within the window. Stops the input at its end.
OperatorPtr make_limit(OperatorPtr input, RowWindow window);

}  // namespace hermod::query
