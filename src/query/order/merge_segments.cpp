#include <algorithm>

#include "query/order/leading_column.h"
#include "query/order/strategies.h"
#include "sort/prefix_sort.h"

namespace hermod::query {
namespace {

/// Counting visits every segment, where a merge stops at the LIMIT; so it pays for a long OFFSET.
constexpr std::uint64_t kSkippedShareWorthCounting = 16;

std::vector<sort::Run> runs_of(const OrderJob& job, Travel travel, const ScanPart& part,
                               const RowShape& shape) {
  std::optional<LeadingColumn> leading = LeadingColumn::of(job);
  std::vector<sort::Run> runs;
  for (const SegmentIndex segment : segments_in(*job.scan, part)) {
    runs.push_back({stream_segments(*job.scan, {segment}, travel, part, shape)});
    if (leading && leading->has_grades(segment)) {
      runs.back().floor = leading->floor(segment);
    }
  }
  return runs;
}

}  // namespace

void push_merged_segments(const OrderJob& job, const StoredOrder& stored, const Sink& sink) {
  Reservation read_ahead(job.context.memory());
  job.context.reserve(read_ahead, stored.merge_bytes, "ORDER BY", "Select fewer columns");

  const bool skips_many = job.wanted.begin > job.scan_rows() / kSkippedShareWorthCounting;
  const ScanPart part = skips_many ? narrow_scan(job) : whole_scan(job);
  // A merge reads little past the last wanted row, so only those before the first are saved.
  const RowShape shape(job,
                       choose_payload(job, {.wanted = part.wanted, .rows = part.wanted.begin}));
  std::vector<sort::Run> runs = runs_of(job, stored.travel, part, shape);
  const sort::SortRequest request{shape.sort_keys, shape.payload_columns, part.wanted,
                                  job.context.workers()};
  if (stored.keys == job.keys.size()) {
    push_rows(job, shape, *sort::merge_runs(std::move(runs), request), sink);
    return;
  }

  sort::SortRequest by_prefix = request;
  by_prefix.keys.resize(stored.keys);
  by_prefix.output_columns += shape.added_keys.size();
  by_prefix.wanted = {};
  const sort::BatchStreamPtr sorted = sort::sort_within_prefix(
      sort::merge_runs(std::move(runs), by_prefix), stored.keys, request, job.sort_resources());
  push_rows(job, shape, *sorted, sink);
}

}  // namespace hermod::query
