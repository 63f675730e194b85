#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "base/buffer.h"
#include "index/row_mask.h"

namespace hermod::index {

/// The rows of a new segment that have a value in some column, rising. Value i of the column
/// belongs to row (*this)[i].
class ValueRows {
 public:
  /// Every row.
  explicit ValueRows(std::uint32_t row_count) : row_count_(row_count), size_(row_count) {}
  ValueRows(std::uint32_t row_count, Buffer<RowNumber> rows)
      : row_count_(row_count), size_(rows.size()), rows_(std::move(rows)) {}

  ValueRows copy() const {
    return size_ == row_count_
               ? ValueRows(row_count_)
               : ValueRows(row_count_, Buffer<RowNumber>(std::span(rows_.begin(), size_)));
  }

  std::uint32_t row_count() const { return row_count_; }
  std::size_t size() const { return size_; }
  RowNumber operator[](std::size_t index) const {
    return rows_.empty() ? static_cast<RowNumber>(index) : rows_[index];
  }

  /// Calls visit(block, first, count) with the values of each block that has any.
  template <typename Visitor>
  void for_each_block(Visitor&& visit) const {
    for (std::size_t first = 0, end = 0; first < size_; first = end) {
      const BlockNumber block = (*this)[first] / kBlockRows;
      const RowNumber limit = (block + 1) * kBlockRows;
      end = rows_.empty() ? std::min<std::size_t>(limit, size_)
                          : std::lower_bound(&rows_[first], rows_.end(), limit) - rows_.begin();
      visit(block, first, end - first);
    }
  }

 private:
  std::uint32_t row_count_;
  std::size_t size_;
  Buffer<RowNumber> rows_;
};

/// One column of a new segment, without its NULLs.
template <typename T>
struct RowValues {
  ValueRows rows;
  Buffer<T> values;
};

}  // namespace hermod::index
