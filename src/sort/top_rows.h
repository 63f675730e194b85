#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/buffer.h"
#include "sort/batches.h"
#include "sort/ordering.h"

namespace hermod::sort {

/// The first `limit` rows of all that are offered; of rows that tie, the earliest. It keeps up to
/// twice as many, and at each cut the last row kept becomes the bar for those to come.
/// The const functions may be called by several threads at once.
class TopRows {
 public:
  /// `limit` is not 0.
  TopRows(std::vector<SortKey> keys, std::size_t limit) : keys_(std::move(keys)), limit_(limit) {}

  /// One row that at least `limit` rows are as good as, once there is one.
  const std::optional<Batch>& bar() const { return bar_; }

  /// The rows, rising, whose leading key does not rule them out. Ask this before paying for the
  /// other columns.
  Buffer<std::uint32_t> screen(const Vector& leading_key) const;
  /// A copy of just those rows that may be among the first, for add().
  Batch contenders(const Batch& rows) const;
  void add(Batch contenders);

  /// Raises the bar as far as the rows so far allow.
  void cut();
  /// The first rows so far, in order. It has no columns if there are none.
  Batch sorted();
  std::size_t bytes() const { return bytes_; }

 private:
  const std::vector<SortKey> keys_;
  const std::size_t limit_;
  std::vector<BatchSlice> kept_;
  std::size_t kept_rows_ = 0;
  std::size_t bytes_ = 0;
  bool is_cut_ = true;
  std::optional<Batch> bar_;
};

}  // namespace hermod::sort
