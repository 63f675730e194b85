#include "query/order/stored_order.h"

#include <algorithm>

#include "query/order/leading_column.h"

namespace hermod::query {
namespace {

/// How many leading keys are in order when one segment is read in the given way.
std::size_t keys_in_order(const OrderJob& job, SegmentIndex segment, Travel travel) {
  const index::Segment& rows = job.scan->segment(segment);
  const bool backward = travel == Travel::kBackward;
  std::size_t count = 0;
  while (count < std::min(job.keys.size(), rows.order().size())) {
    const OrderKey& key = job.keys[count];
    const SortColumn stored = rows.order()[count];
    const std::optional<std::size_t> column = rising_input(*key.expression);
    if (!column || job.scan->column_id(*column) != stored.column ||
        key.ordering.descending() != (stored.descending != backward)) {
      break;
    }
    // Segments keep their NULLs last.
    const std::uint32_t values = job.scan->summary(segment, *column).value_count;
    if (key.ordering.nulls_first() != backward && values > 0 && values < rows.row_count()) {
      break;
    }
    ++count;
    // Rows that a function makes equal are not in the order of the next stored column.
    if (!key.expression->is_input()) {
      break;
    }
  }
  return count;
}

std::size_t most_overlapping_segments(const OrderJob& job) {
  const std::optional<LeadingColumn> leading = LeadingColumn::of(job);
  if (!leading || !leading->is_number()) {
    return job.scan->segment_count();
  }
  std::vector<Grade> starts;
  std::vector<Grade> ends;
  for (SegmentIndex segment = 0; segment < job.scan->segment_count(); ++segment) {
    const KeyRange grades = leading->segment_grades(segment);
    starts.push_back(grades.min);
    ends.push_back(grades.max);
  }
  std::sort(starts.begin(), starts.end());
  std::sort(ends.begin(), ends.end());
  std::size_t most = 0;
  for (std::size_t started = 1; started <= starts.size(); ++started) {
    const auto first_open = std::lower_bound(ends.begin(), ends.end(), starts[started - 1]);
    most = std::max(most, started - (first_open - ends.begin()));
  }
  return most;
}

}  // namespace

std::optional<StoredOrder> find_stored_order(const OrderJob& job) {
  // A block or two read ahead, and their copies while they are merged.
  constexpr std::size_t kRowsPerSegment = std::size_t{4} * index::kBlockRows;
  if (job.scan == nullptr) {
    return std::nullopt;
  }
  for (const Travel travel : {Travel::kForward, Travel::kBackward}) {
    std::size_t keys = job.keys.size();
    for (SegmentIndex segment = 0; keys > 0 && segment < job.scan->segment_count(); ++segment) {
      keys = std::min(keys, keys_in_order(job, segment, travel));
    }
    if (keys > 0) {
      const std::size_t rows = std::min<std::uint64_t>(
          most_overlapping_segments(job) * kRowsPerSegment, job.scan_rows());
      return StoredOrder{keys, travel, rows * job.row_bytes()};
    }
  }
  return std::nullopt;
}

}  // namespace hermod::query
