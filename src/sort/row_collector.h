#pragma once

#include <cstddef>
#include <vector>

#include "sort/batches.h"

namespace hermod::sort {

/// Makes one batch of many without holding their rows twice: numbers move into the result while
/// further batches come, which can so take the memory of those before. One thread at a time.
class RowCollector {
 public:
  /// It is not given more than about `most_bytes` between two calls of take().
  RowCollector(std::size_t most_bytes, const Workers& workers)
      : most_bytes_(most_bytes), workers_(workers) {}

  std::size_t row_count() const { return row_count_; }

  /// `bytes` is what the batch counts towards `most_bytes`.
  void add(Batch batch, std::size_t bytes);
  /// Leaves it empty. The vectors may be longer than the batch, and only its rows may be read.
  Batch take();
  /// The same as they were added, if they are few and have not been moved yet; else none.
  std::vector<BatchSlice> take_if_few();

 private:
  void grow(std::size_t capacity);
  void move_numbers();

  const std::size_t most_bytes_;
  const Workers workers_;

  std::vector<BatchSlice> slices_;
  std::size_t row_count_ = 0;
  std::size_t bytes_ = 0;

  /// Has the numbers of so many leading slices, and room for more. Its strings are default vectors.
  Batch moved_;
  std::size_t moved_slices_ = 0;
  std::size_t moved_bytes_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace hermod::sort
