#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace hermod::query {

/// The position, from 0, of quantile_disc among `count` sorted values. There is at least one.
inline std::uint64_t discrete_rank(double fraction, std::uint64_t count) {
  const auto total = static_cast<double>(count);
  const auto above = static_cast<std::uint64_t>(std::floor(total - fraction * total));
  return std::max<std::uint64_t>(count - above, 1) - 1;
}

}  // namespace hermod::query
