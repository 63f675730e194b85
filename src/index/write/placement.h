#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "index/format/row_values.h"
#include "index/write/orders.h"

namespace hermod::index {

/// Whether every row of a new segment is known to have a value in some column.
enum class Filled { kAllRows, kSomeRows };

/// Collects a column's values, which come in the order of the input, in the order of the new rows.
/// Its memory goes by the values, so a rare column is cheap however many rows there are.
template <typename T>
class Placement {
 public:
  Placement(std::uint32_t row_count, Filled filled) : row_count_(row_count), filled_(filled) {
    values_.resize(filled == Filled::kAllRows ? row_count : 0);
  }

  void put(RowNumber row, T value) {
    if (filled_ == Filled::kAllRows) {
      values_[row] = value;
    } else {
      rows_.push_back(row);
      values_.push_back(value);
    }
  }

  RowValues<T> finish() {
    if (filled_ == Filled::kAllRows) {
      return {ValueRows(row_count_), std::move(values_)};
    }
    if (!std::is_sorted(rows_.begin(), rows_.end())) {
      const sort::Permutation order = order_of(rows_);
      rows_ = permuted(rows_, order);
      values_ = permuted(values_, order);
    }
    return {ValueRows(row_count_, std::move(rows_)), std::move(values_)};
  }

 private:
  template <typename Element>
  static Buffer<Element> permuted(const Buffer<Element>& elements, const sort::Permutation& order) {
    Buffer<Element> result(elements.size());
    std::transform(order.begin(), order.end(), result.begin(),
                   [&](std::uint32_t index) { return elements[index]; });
    return result;
  }

  std::uint32_t row_count_;
  Filled filled_;
  Buffer<RowNumber> rows_;
  Buffer<T> values_;
};

}  // namespace hermod::index
