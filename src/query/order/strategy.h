#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

namespace hermod::query {

/// The ways to bring rows into order. All give the same rows.
enum class OrderStrategy : std::uint8_t {
  kTopN,
  kMergeRuns,
  kOrderedPrefix,
  kIndexOrder,
  kGroupSort,
  kParallelSort,
  kExternalSort,
  /// For plan=plain.
  kComparisonSort,
};

/// The name in EXPLAIN, such as "top-n".
std::string_view name_of(OrderStrategy strategy);

/// Lets benchmarks and tests hold one strategy against another.
struct OrderOverrides {
  /// A query whose data does not allow it fails with kBadRequest.
  std::optional<OrderStrategy> strategy;
  /// An external sort ends a run at this many rows, even if its budget has room for more.
  std::size_t run_rows = std::numeric_limits<std::size_t>::max();
};

}  // namespace hermod::query
