#include "query/scan/scan_reader.h"

#include <optional>
#include <utility>

#include "query/expression/evaluator.h"
#include "query/scan/scan_request.h"
#include "query/scan/segment_state.h"

namespace hermod::query {

/// A condition that is computed from values.
struct ScanReader::Residual {
  explicit Residual(const ExpressionPtr& condition)
      : evaluator(condition), columns(inputs_of(*condition)) {}

  Evaluator evaluator;
  std::vector<std::size_t> columns;
};

struct ScanReader::State {
  explicit State(TableScan& of) : scan(of) {}

  TableScan& scan;
  std::uint64_t rows_scanned = 0;

  // Of the open segment.
  SegmentIndex segment = 0;
  SegmentState* shared = nullptr;
  /// Null until a block is examined.
  const SegmentFilter* filter = nullptr;
  /// Null also if the predicate matches every row.
  std::unique_ptr<index::Matcher> matcher;
  std::vector<std::optional<index::ColumnReader>> columns;

  /// By condition, each made on first use.
  std::vector<std::optional<Residual>> residuals;
  Batch residual_input;
  Buffer<std::uint32_t> passing;
  index::Selection candidates;
  index::Selection selected;
};

ScanReader::ScanReader(TableScan& scan) : state_(std::make_unique<State>(scan)) {
  state_->columns.resize(scan.request_.columns.size());
  state_->residuals.resize(scan.conditions_.size());
}

ScanReader::~ScanReader() = default;

void ScanReader::open(SegmentIndex segment) {
  State& state = *state_;
  SegmentState* shared = state.scan.segments_[segment].get();
  if (state.shared == shared) {
    return;
  }
  state.segment = segment;
  state.shared = shared;
  state.filter = nullptr;
  state.matcher.reset();
  for (std::optional<index::ColumnReader>& reader : state.columns) {
    reader.reset();
  }
}

SegmentIndex ScanReader::segment() const {
  return state_->segment;
}

index::RowMask ScanReader::matches(index::BlockNumber block) {
  index::RowMask rows = index::RowMask::first(state_->shared->entry.segment->rows_in(block));
  keep_matches(block, rows);
  return rows;
}

void ScanReader::keep_matches(index::BlockNumber block, index::RowMask& rows) {
  State& state = *state_;
  if (state.filter == nullptr) {
    state.filter = &state.scan.filter(state.segment);
    if (!state.filter->predicate->matches_every_row) {
      state.matcher = state.filter->predicate->open();
    }
    if (!state.shared->examined.exchange(true)) {
      ++state.scan.context().stats().segments_read;
    }
  }
  const table::SegmentEntry& entry = state.shared->entry;
  state.rows_scanned += entry.segment->rows_in(block);

  if (const index::RowMask* deleted = entry.deleted->block(block)) {
    rows -= *deleted;
  }
  if (state.matcher != nullptr) {
    state.matcher->keep_matches(block, rows);
  }
  for (const std::size_t condition : state.filter->residuals) {
    if (rows.empty()) {
      return;
    }
    std::optional<Residual>& residual = state.residuals[condition];
    if (!residual) {
      residual.emplace(state.scan.conditions_[condition]);
    }
    apply(*residual, block, rows);
  }
}

void ScanReader::apply(Residual& residual, index::BlockNumber block, index::RowMask& rows) {
  State& state = *state_;
  state.candidates.assign(rows);
  Batch& input = state.residual_input;
  input.row_count = state.candidates.size();
  input.columns.resize(state.columns.size());
  for (const std::size_t each : residual.columns) {
    input.columns[each] = read(each, block, state.candidates);
  }
  residual.evaluator.select(input, state.passing);
  if (state.passing.size() < input.row_count) {
    rows = {};
    for (const std::uint32_t position : state.passing) {
      rows.set(state.candidates[position]);
    }
  }
}

const index::Selection& ScanReader::select(index::BlockNumber block) {
  state_->selected.assign(matches(block));
  return state_->selected;
}

index::ColumnReader& ScanReader::column(std::size_t column) {
  std::optional<index::ColumnReader>& reader = state_->columns[column];
  if (!reader) {
    TableScan& scan = state_->scan;
    reader.emplace(scan.segment(segment()), scan.column_id(column), scan.type(column),
                   scan.dictionary(segment(), column));
  }
  return *reader;
}

Batch ScanReader::read_all(index::BlockNumber block, const index::Selection& rows) {
  const std::size_t count = state_->scan.column_count();
  Batch batch{.row_count = rows.size()};
  batch.columns.reserve(count);
  for (std::size_t each = 0; each < count; ++each) {
    batch.columns.push_back(read(each, block, rows));
  }
  return batch;
}

std::uint64_t ScanReader::take_rows_scanned() {
  return std::exchange(state_->rows_scanned, 0);
}

}  // namespace hermod::query
