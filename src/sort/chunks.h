#pragma once

#include <algorithm>
#include <cstddef>

#include "base/thread_pool.h"

namespace hermod::sort {

/// Rows cut into a few consecutive chunks, one task each; a single one if there is little to do.
class Chunks {
 public:
  Chunks(std::size_t rows, const Workers& workers)
      : rows_(rows),
        count_(workers.count() == 1
                   ? 1
                   : std::clamp<std::size_t>(rows / kLeastRows, 1, workers.count() * kPerWorker)),
        workers_(workers) {}

  std::size_t count() const { return count_; }

  /// Calls visit(chunk, first row, row count).
  template <typename Visitor>
  void for_each(const Visitor& visit) const {
    if (count_ == 1) {
      visit(0, 0, rows_);
      return;
    }
    workers_.for_each(count_, [&](std::size_t chunk, std::size_t /*worker*/) {
      const std::size_t first = rows_ * chunk / count_;
      visit(chunk, first, rows_ * (chunk + 1) / count_ - first);
    });
  }

 private:
  /// Less work than this is done before a helper has woken.
  static constexpr std::size_t kLeastRows = std::size_t{32} * 1024;
  /// More than one, so that a late or slow worker does not hold the others up.
  static constexpr std::size_t kPerWorker = 4;

  std::size_t rows_;
  std::size_t count_;
  Workers workers_;
};

}  // namespace hermod::sort
