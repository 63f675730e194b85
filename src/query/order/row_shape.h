#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "query/expression/evaluator.h"
#include "query/order/order_job.h"
#include "query/scan/scan_reader.h"

namespace hermod::query {

/// What a row carries through a sort beside its keys.
enum class Payload {
  /// All the input's columns.
  kColumns,
  /// Its place in the scan, as one BIGINT. The columns are fetched for the rows that come out.
  kReference,
};

/// References order as the scan does.
inline std::int64_t reference_to(RowRef row) {
  return static_cast<std::int64_t>(std::uint64_t{row.segment} << 32 | row.row);
}

inline RowRef row_behind(std::int64_t reference) {
  return {static_cast<SegmentIndex>(reference >> 32), static_cast<index::RowNumber>(reference)};
}

/// The columns of the batches that are sorted: the payload, and then the keys that it lacks.
struct RowShape {
  RowShape(const OrderJob& job, Payload carried);

  Payload payload;
  std::size_t input_columns;
  std::size_t payload_columns;
  std::vector<ExpressionPtr> added_keys;
  std::vector<sort::SortKey> sort_keys;
  /// The input's columns that go into a row.
  std::vector<std::size_t> inputs;
};

/// Makes rows of a shape, which it borrows. One thread.
class RowMaker {
 public:
  explicit RowMaker(const RowShape& shape);

  /// For Payload::kColumns.
  Batch from_input(Batch input);
  /// Rows of a block of the reader's segment.
  Batch read(ScanReader& reader, index::BlockNumber block, const index::RowMask& rows);
  /// Scattered rows, for Payload::kReference.
  Batch fetch(TableScan& scan, std::span<const RowRef> rows);

 private:
  void add_keys(const Batch& input, Batch& rows);

  const RowShape& shape_;
  std::vector<Evaluator> evaluators_;
};

/// Pushes sorted rows, which may still have their keys, into a sink as the job's output.
Flow push_rows(const OrderJob& job, const RowShape& shape, Batch rows, const Sink& sink);
/// The same for a whole stream, or until the sink has had enough.
void push_rows(const OrderJob& job, const RowShape& shape, sort::BatchStream& rows,
               const Sink& sink);

}  // namespace hermod::query
