#include "index/write/orders.h"

#include <algorithm>
#include <numeric>

namespace hermod::index {
namespace {

template <typename Held, typename T>
sort::Permutation order_as(Type type, std::span<const T> values) {
  Batch batch{.row_count = values.size(), .columns = {Vector(type, values.size())}};
  std::copy(values.begin(), values.end(), batch.columns[0].mutable_values<Held>());
  const sort::SortKey key;
  return sort::order_rows(batch, {&key, 1});
}

}  // namespace

sort::Permutation order_of(std::span<const RowNumber> rows) {
  return order_as<std::int64_t>(Type::kBigint, rows);
}

sort::Permutation order_of(std::span<const std::string_view> strings) {
  return order_as<std::string_view>(Type::kVarchar, strings);
}

sort::Permutation order_by_columns(std::span<const SortColumn> order,
                                   const std::function<Vector(ColumnId)>& read_column,
                                   const Workers& workers) {
  Batch batch;
  std::vector<sort::SortKey> keys;
  for (const SortColumn& step : order) {
    const auto direction =
        step.descending ? sort::Direction::kDescending : sort::Direction::kAscending;
    keys.push_back({batch.columns.size(), {direction}});
    batch.columns.push_back(read_column(step.column));
  }
  batch.row_count = batch.columns.front().size();
  return sort::order_rows(batch, keys, workers);
}

RowMap place_rows(std::uint32_t row_count, const SegmentTarget& target,
                  const std::function<Vector(ColumnId)>& read_column) {
  RowMap places(row_count);
  if (target.order.empty()) {
    std::iota(places.begin(), places.end(), 0);
    return places;
  }
  const sort::Permutation order = order_by_columns(target.order, read_column, target.workers);
  for (RowNumber place = 0; place < row_count; ++place) {
    places[order[place]] = place;
  }
  return places;
}

}  // namespace hermod::index
