#include "query/order/row_shape.h"

#include <algorithm>
#include <numeric>

namespace hermod::query {

RowShape::RowShape(const OrderJob& job, Payload carried)
    : payload(carried),
      input_columns(job.input.types().size()),
      payload_columns(carried == Payload::kColumns ? input_columns : 1) {
  if (payload == Payload::kColumns) {
    inputs.resize(input_columns);
    std::iota(inputs.begin(), inputs.end(), 0);
  }
  for (const OrderKey& key : job.keys) {
    if (payload == Payload::kColumns && key.expression->is_input()) {
      sort_keys.push_back({key.expression->input, key.ordering});
      continue;
    }
    sort_keys.push_back({payload_columns + added_keys.size(), key.ordering});
    added_keys.push_back(key.expression);
    for (const std::size_t input : inputs_of(*key.expression)) {
      if (std::find(inputs.begin(), inputs.end(), input) == inputs.end()) {
        inputs.push_back(input);
      }
    }
  }
}

RowMaker::RowMaker(const RowShape& shape) : shape_(shape) {
  for (const ExpressionPtr& key : shape.added_keys) {
    evaluators_.emplace_back(key);
  }
}

void RowMaker::add_keys(const Batch& input, Batch& rows) {
  for (Evaluator& evaluator : evaluators_) {
    rows.columns.push_back(evaluator.evaluate(input));
  }
}

Batch RowMaker::from_input(Batch input) {
  add_keys(input, input);
  return input;
}

Batch RowMaker::read(ScanReader& reader, index::BlockNumber block, const index::RowMask& rows) {
  index::Selection selection;
  selection.assign(rows);
  Batch input{selection.size(), std::vector<Vector>(shape_.input_columns)};
  for (const std::size_t column : shape_.inputs) {
    input.columns[column] = reader.read(column, block, selection);
  }
  if (shape_.payload == Payload::kColumns) {
    return from_input(std::move(input));
  }
  Batch made{selection.size(), {Vector(Type::kBigint, selection.size())}};
  const std::int64_t first = reference_to({reader.segment(), block * index::kBlockRows});
  std::transform(selection.begin(), selection.end(),
                 made.columns.front().mutable_values<std::int64_t>(),
                 [first](std::uint32_t row) { return first + row; });
  add_keys(input, made);
  return made;
}

Batch RowMaker::fetch(TableScan& scan, std::span<const RowRef> rows) {
  Batch fetched = scan.fetch(rows, shape_.inputs);
  Batch input{rows.size(), std::vector<Vector>(shape_.input_columns)};
  for (std::size_t position = 0; position < shape_.inputs.size(); ++position) {
    input.columns[shape_.inputs[position]] = std::move(fetched.columns[position]);
  }
  Batch made{rows.size(), {Vector(Type::kBigint, rows.size())}};
  std::transform(rows.begin(), rows.end(), made.columns.front().mutable_values<std::int64_t>(),
                 reference_to);
  add_keys(input, made);
  return made;
}

Flow push_rows(const OrderJob& job, const RowShape& shape, Batch rows, const Sink& sink) {
  if (shape.payload == Payload::kColumns) {
    rows.columns.resize(shape.payload_columns);
    return sink(0, std::move(rows));
  }
  const bool gives_references = job.output == OrderOutput::kReferences;
  if (gives_references && rows.columns.size() == 1 + shape.added_keys.size()) {
    return sink(0, std::move(rows));
  }
  std::vector<RowRef> places;
  places.reserve(rows.row_count);
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    places.push_back(row_behind(rows.columns.front().slot_at(row)));
  }
  return sink(
      0, gives_references ? RowMaker(shape).fetch(*job.scan, places) : job.scan->fetch(places));
}

void push_rows(const OrderJob& job, const RowShape& shape, sort::BatchStream& rows,
               const Sink& sink) {
  sort::PacedReader reader(rows, job.step_bytes());
  for (std::vector<Batch> batches; !(batches = reader.next()).empty();) {
    for (Batch& batch : batches) {
      job.context.check_running();
      if (push_rows(job, shape, std::move(batch), sink) == Flow::kEnough) {
        return;
      }
    }
  }
}

}  // namespace hermod::query
