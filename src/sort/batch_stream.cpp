#include "sort/batch_stream.h"

#include <algorithm>

#include "sort/batches.h"

namespace hermod::sort {

std::vector<Batch> PacedReader::next() {
  constexpr std::size_t kMaxStepRows = std::size_t{512} * 1024;
  constexpr std::size_t kGrowth = 4;
  std::vector<Batch> batches = stream_.next(step_rows_);
  if (!batches.empty()) {
    const std::size_t row_bytes = 1 + bytes_held(batches.front()) / batches.front().row_count;
    const std::size_t grown = std::max(step_rows_, kBatchRows) * kGrowth;
    step_rows_ = std::clamp<std::size_t>(step_bytes_ / row_bytes, 1, std::min(grown, kMaxStepRows));
  }
  return batches;
}

}  // namespace hermod::sort
