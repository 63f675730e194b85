#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "base/vector.h"
#include "sort/ordering.h"

namespace hermod::sort {

/// Seeded columns and orders of the shapes that trouble a sort.
class RandomRows {
 public:
  explicit RandomRows(std::uint64_t seed) : dice_(seed) {}

  std::size_t below(std::size_t end) { return dice_() % end; }

  Ordering ordering() {
    return {below(2) == 0 ? Direction::kAscending : Direction::kDescending,
            below(2) == 0 ? Nulls::kLast : Nulls::kFirst};
  }

  Ranks ranks(std::size_t rows) {
    if (below(2) == 0) {
      return {};
    }
    const std::size_t begin = below(rows + 2);
    return {begin, begin + below(below(2) == 0 ? 20 : rows + 1)};
  }

  Vector column(Type type, std::size_t rows) {
    const std::size_t distinct = std::array<std::size_t, 5>{1, 3, 40, 1000, 1U << 30}[below(5)];
    const std::size_t null_percent = std::array<std::size_t, 6>{0, 0, 0, 2, 50, 100}[below(6)];
    const std::size_t shape = below(3);
    VectorBuilder builder(type);
    for (std::size_t row = 0; row < rows; ++row) {
      builder.add(below(100) < null_percent ? Value::null(type)
                                            : value(type, shape, below(distinct)));
    }
    return builder.finish();
  }

  /// Some columns of any types, and last the number of each row.
  Batch batch(std::size_t rows, std::size_t columns) {
    Batch batch{.row_count = rows};
    for (std::size_t each = 0; each < columns; ++each) {
      const std::array types{Type::kBigint, Type::kDouble, Type::kVarchar, Type::kBoolean};
      batch.columns.push_back(column(types[below(types.size())], rows));
    }
    auto* numbers = batch.columns.emplace_back(Type::kBigint, rows).mutable_values<std::int64_t>();
    std::iota(numbers, numbers + rows, 0);
    return batch;
  }

  /// On the first so many columns.
  std::vector<SortKey> keys(std::size_t count) {
    std::vector<SortKey> keys;
    for (std::size_t column = 0; column < count; ++column) {
      keys.push_back({column, ordering()});
    }
    return keys;
  }

 private:
  /// Shape 0 is dense, 1 is spread over all bits, and 2 favours the edges.
  static Value value(Type type, std::size_t shape, std::uint64_t pick) {
    using Integer = std::numeric_limits<std::int64_t>;
    using Real = std::numeric_limits<double>;
    const auto spread = static_cast<std::int64_t>(pick * 0x9e3779b97f4a7c15);
    const auto dense = static_cast<std::int64_t>(pick) - 20;
    if (type == Type::kBoolean) {
      return Value::boolean(pick % 2 == 0);
    }
    if (type == Type::kDouble) {
      const std::array edges{0.0, -0.0, Real::infinity(), -Real::infinity(), Real::quiet_NaN()};
      const double plain = static_cast<double>(shape == 0 ? dense : spread) / 8;
      return Value::real(shape == 2 ? edges[pick % edges.size()] : plain);
    }
    if (is_string(type)) {
      const std::array<std::string, 3> texts{
          std::to_string(pick), "/a/long/shared/prefix/" + std::to_string(spread),
          std::string(pick % 19, pick % 2 == 0 ? '\0' : 'a') + (pick % 5 == 0 ? "é" : "")};
      return Value::string(texts[shape], type);
    }
    const std::array edges{Integer::min(), Integer::max(), Integer::min() + 1, Integer::max() - 1};
    return Value::of_slot(type, std::array{dense, spread, edges[pick % edges.size()]}[shape]);
  }

  std::mt19937_64 dice_;
};

/// What every sort must give.
inline std::vector<std::uint32_t> stable_order(const Batch& rows, SortKeys keys,
                                               Ranks wanted = {}) {
  std::vector<std::uint32_t> order(rows.row_count);
  std::iota(order.begin(), order.end(), 0U);
  std::stable_sort(order.begin(), order.end(), [&](std::uint32_t left, std::uint32_t right) {
    return std::is_lt(compare_rows(rows, left, rows, right, keys));
  });
  order.resize(std::min<std::uint64_t>(wanted.end, order.size()));
  order.erase(order.begin(), order.begin() + std::min<std::uint64_t>(wanted.begin, order.size()));
  return order;
}

}  // namespace hermod::sort
