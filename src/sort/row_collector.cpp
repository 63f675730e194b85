#include "sort/row_collector.h"

#include <algorithm>

namespace hermod::sort {
namespace {

/// So much is left in batches before it is moved: enough to share out among workers.
constexpr std::size_t kMostWaitingBytes = std::size_t{16} << 20;
/// Room costs nothing until it is written to, and each growth copies.
constexpr std::size_t kGrowth = 8;

void copy_numbers(const Vector& source, std::size_t count, Vector& target, std::size_t place) {
  std::copy_n(source.values<std::int64_t>(), count, target.mutable_values<std::int64_t>() + place);
}

void copy_nulls(const Vector& source, std::size_t count, Vector& target, std::size_t place) {
  if (source.nulls() != nullptr) {
    std::copy_n(source.nulls(), count, target.mutable_nulls() + place);
  }
}

}  // namespace

void RowCollector::add(Batch batch, std::size_t bytes) {
  row_count_ += batch.row_count;
  bytes_ += bytes;
  slices_.emplace_back(std::move(batch));
  if (bytes_ - moved_bytes_ >= std::min(kMostWaitingBytes, most_bytes_ / 16)) {
    move_numbers();
  }
}

void RowCollector::grow(std::size_t capacity) {
  const std::vector<Vector>& columns = slices_.back().batch.columns;
  moved_.columns.resize(columns.size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (is_string(columns[column].type())) {
      continue;
    }
    Vector longer(columns[column].type(), capacity);
    if (moved_.row_count > 0) {
      copy_numbers(moved_.columns[column], moved_.row_count, longer, 0);
      copy_nulls(moved_.columns[column], moved_.row_count, longer, 0);
    }
    moved_.columns[column] = std::move(longer);
  }
  capacity_ = capacity;
}

void RowCollector::move_numbers() {
  if (row_count_ > capacity_) {
    const std::size_t most_rows = most_bytes_ / std::max<std::size_t>(bytes_ / row_count_, 1);
    const bool is_last_growth = row_count_ * kGrowth * kGrowth > most_rows;
    grow(is_last_growth ? std::max(most_rows, row_count_ + row_count_ / 2) : row_count_ * kGrowth);
  }
  const std::span waiting = std::span(slices_).subspan(moved_slices_);
  std::vector<std::size_t> places;
  for (const BatchSlice& slice : waiting) {
    places.push_back(std::exchange(moved_.row_count, moved_.row_count + slice.count));
  }
  // A task has a stretch of one column, so that no two fault in the same pages.
  const std::size_t parts = workers_.count();
  const auto is_number = [&](std::size_t column) {
    return !is_string(moved_.columns[column].type());
  };
  workers_.for_each(moved_.columns.size() * parts, [&](std::size_t task, std::size_t /*worker*/) {
    const std::size_t column = task / parts;
    const std::size_t end = is_number(column) ? waiting.size() * (task % parts + 1) / parts : 0;
    for (std::size_t slice = waiting.size() * (task % parts) / parts; slice < end; ++slice) {
      copy_numbers(waiting[slice].batch.columns[column], waiting[slice].count,
                   moved_.columns[column], places[slice]);
    }
  });
  for (std::size_t slice = 0; slice < waiting.size(); ++slice) {
    for (std::size_t column = 0; column < moved_.columns.size(); ++column) {
      if (is_number(column)) {
        const Vector done = std::exchange(waiting[slice].batch.columns[column], {});
        copy_nulls(done, waiting[slice].count, moved_.columns[column], places[slice]);
      }
    }
  }
  moved_slices_ = slices_.size();
  moved_bytes_ = bytes_;
}

std::vector<BatchSlice> RowCollector::take_if_few() {
  /// A column of so many fits a core's cache.
  constexpr std::size_t kFewRows = std::size_t{128} * 1024;
  if (moved_slices_ > 0 || row_count_ > kFewRows) {
    return {};
  }
  row_count_ = 0;
  bytes_ = 0;
  return std::exchange(slices_, {});
}

Batch RowCollector::take() {
  Batch rows;
  if (moved_slices_ > 0) {
    move_numbers();
    rows = std::exchange(moved_, {});
    for (std::size_t column = 0; column < rows.columns.size(); ++column) {
      if (is_string(rows.columns[column].type())) {
        rows.columns[column] = join_column(slices_, column, workers_);
      }
    }
  } else if (!slices_.empty()) {
    rows = concatenate(std::move(slices_), workers_);
  }
  slices_.clear();
  row_count_ = 0;
  bytes_ = 0;
  moved_slices_ = 0;
  moved_bytes_ = 0;
  capacity_ = 0;
  return rows;
}

}  // namespace hermod::sort
