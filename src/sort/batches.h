#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/thread_pool.h"
#include "base/vector.h"
#include "sort/bisect.h"
#include "sort/ordering.h"

namespace hermod::sort {

/// The rows in each batch that a sort puts out.
inline constexpr std::size_t kBatchRows = 1024;

/// Consecutive rows of a batch, not copied.
struct BatchSlice {
  explicit BatchSlice(Batch whole) : batch(std::move(whole)), count(batch.row_count) {}

  /// Removes the first rows and returns them.
  BatchSlice split_off(std::size_t rows) {
    BatchSlice front = *this;
    front.count = rows;
    first += rows;
    count -= rows;
    return front;
  }

  Batch batch;
  std::size_t first = 0;
  std::size_t count = 0;
};

/// How many rows of a slice, which is not empty, pass a test that only leading rows pass. The test
/// is given row numbers of the whole batch.
template <typename Test>
std::size_t count_leading(const BatchSlice& slice, const Test& passes) {
  const std::size_t last = slice.first + slice.count - 1;
  return passes(last) ? slice.count : first_failing(slice.first, last, passes) - slice.first;
}

/// One batch of all the rows, letting go of the slices column by column. Strings stay where they
/// are. Labels of different dictionaries become ranks in a merged one, if it is small beside the
/// rows. There is at least one slice.
Batch concatenate(std::vector<BatchSlice> slices, const Workers& workers = {});

/// One column of that. It is taken out of the slices.
Vector join_column(std::span<BatchSlice> slices, std::size_t column, const Workers& workers = {});

/// The given rows of the first `columns` columns, in batches of kBatchRows.
std::vector<Batch> gather(const Batch& source, std::size_t columns,
                          std::span<const std::uint32_t> rows, const Workers& workers = {});

/// The first `columns` columns of some slices, with the rows that `order` lists when it is given
/// the `keys`' columns. It works on the calling thread, on one column at a time, which may fit the
/// cache where all do not.
std::vector<Batch> reorder(std::vector<BatchSlice> slices, SortKeys keys, std::size_t columns,
                           const std::function<Buffer<std::uint32_t>(const Batch&)>& order);

/// With copies of its flat strings, so that it keeps no more alive than bytes_held() says.
Batch with_own_strings(Batch batch);

/// The values and flat strings of a batch. A label counts as the view that it may become.
std::size_t bytes_held(const Batch& batch);

/// What a dictionary holds for each term that has been read, judged by a few rows of its labels.
std::size_t typical_term_bytes(const Vector& labels);

}  // namespace hermod::sort
