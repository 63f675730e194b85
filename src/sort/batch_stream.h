#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "base/vector.h"

namespace hermod::sort {

/// Rows in an order that matters, pulled many batches at a time so that the stream can make them
/// on several threads. One caller at a time.
class BatchStream {
 public:
  virtual ~BatchStream() = default;
  /// About `rows` rows, or the stream's smallest unit of work. No batch is empty, and there is none
  /// at all once the stream has ended.
  virtual std::vector<Batch> next(std::size_t rows) = 0;
};

using BatchStreamPtr = std::unique_ptr<BatchStream>;

/// Reads a stream in steps that start small, for the sake of an early stop, and grow until they
/// keep all workers busy or reach a number of bytes.
class PacedReader {
 public:
  PacedReader(BatchStream& stream, std::size_t step_bytes)
      : stream_(stream), step_bytes_(step_bytes) {}

  std::vector<Batch> next();

  /// Calls visit(batch) for all that is left.
  template <typename Visitor>
  void for_each(const Visitor& visit) {
    for (std::vector<Batch> batches; !(batches = next()).empty(); batches.clear()) {
      for (Batch& batch : batches) {
        visit(std::move(batch));
      }
    }
  }

 private:
  BatchStream& stream_;
  std::size_t step_bytes_;
  std::size_t step_rows_ = 1;
};

}  // namespace hermod::sort
