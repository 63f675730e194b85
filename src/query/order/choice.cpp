#include "query/order/choice.h"

#include <algorithm>

#include "base/error.h"
#include "query/scan/scan_reader.h"
#include "sort/group_sort.h"

namespace hermod::query {
namespace {

/// Past this many rows, counting to find the last one beats keeping the best so far.
constexpr std::uint64_t kMaxTopRows = 20'000;
/// A group sort pays when its groups have at least this many rows.
constexpr std::uint64_t kRowsPerGroup = 16;

bool suits_top_n(const OrderJob& job) {
  if (job.wanted.end > kMaxTopRows) {
    return false;
  }
  // Each worker keeps up to twice the rows, and copies them when it cuts.
  const std::size_t rows = 4 * job.wanted.end * job.context.workers().count();
  return job.wanted.end <= sort::kBatchRows / 8 ||
         rows * job.row_bytes() <= job.context.memory().limit();
}

/// From the footers: the width of a number's range, or the size of the largest dictionary.
double distinct_values(TableScan& scan, std::size_t column) {
  KeyRange keys;
  for (SegmentIndex segment = 0; segment < scan.segment_count(); ++segment) {
    const index::ColumnSummary summary = scan.summary(segment, column);
    if (summary.layout == index::Layout::kStored) {
      return std::numeric_limits<double>::infinity();
    }
    if (summary.value_count > 0) {
      keys.include(summary.keys.min);
      keys.include(summary.keys.max);
    }
  }
  return keys.empty() ? 1 : static_cast<double>(keys.span()) + 1;
}

/// Finds few values that lie far apart, which their range cannot show.
bool sample_repeats_itself(TableScan& scan, std::size_t column) {
  constexpr index::BlockNumber kSampledBlocks = 4;
  const index::BlockNumber blocks = scan.segment(0).block_count();
  if (is_string(scan.type(column)) || blocks <= kSampledBlocks) {
    return false;
  }
  ScanReader& reader = scan.reader(0);
  reader.open(0);
  std::vector<OrderedKey> keys(std::size_t{kSampledBlocks} * index::kBlockRows);
  for (index::BlockNumber sample = 0; sample < kSampledBlocks; ++sample) {
    reader.column(column).read_keys(sample * blocks / kSampledBlocks,
                                    &keys[std::size_t{sample} * index::kBlockRows]);
  }
  std::sort(keys.begin(), keys.end());
  const std::size_t repeats = keys.end() - std::unique(keys.begin(), keys.end());
  return repeats >= keys.size() / 8;
}

bool has_few_distinct_keys(const OrderJob& job) {
  double groups = 1;
  for (const OrderKey& key : job.keys) {
    if (!key.expression->is_input()) {
      return false;
    }
    groups *= distinct_values(*job.scan, key.expression->input);
  }
  const std::uint64_t most_groups = job.scan_rows() / kRowsPerGroup;
  if (groups <= static_cast<double>(std::min<std::uint64_t>(most_groups, sort::kMaxSortGroups))) {
    return true;
  }
  return job.keys.size() == 1 && most_groups >= sort::kMaxSortGroups &&
         sample_repeats_itself(*job.scan, job.keys.front().expression->input);
}

OrderStrategy merging_strategy(const OrderJob& job, const StoredOrder& stored) {
  if (stored.keys < job.keys.size()) {
    return OrderStrategy::kOrderedPrefix;
  }
  return job.reads_index ? OrderStrategy::kIndexOrder : OrderStrategy::kMergeRuns;
}

OrderChoice forced_choice(const OrderJob& job, OrderStrategy strategy) {
  OrderChoice choice{strategy};
  bool is_possible = strategy != OrderStrategy::kTopN || job.wanted.end < sort::kMaxOrderedRows;
  if (strategy == OrderStrategy::kMergeRuns || strategy == OrderStrategy::kOrderedPrefix ||
      strategy == OrderStrategy::kIndexOrder) {
    choice.stored = find_stored_order(job);
    is_possible = choice.stored && merging_strategy(job, *choice.stored) == strategy;
  }
  if (!is_possible) {
    fail(ErrorCode::kBadRequest, "this ORDER BY cannot be done by {}", name_of(strategy));
  }
  return choice;
}

}  // namespace

std::string_view name_of(OrderStrategy strategy) {
  switch (strategy) {
    case OrderStrategy::kTopN:
      return "top-n";
    case OrderStrategy::kMergeRuns:
      return "merge-runs";
    case OrderStrategy::kOrderedPrefix:
      return "ordered-prefix";
    case OrderStrategy::kIndexOrder:
      return "index-order";
    case OrderStrategy::kGroupSort:
      return "group-sort";
    case OrderStrategy::kParallelSort:
      return "parallel-sort";
    case OrderStrategy::kExternalSort:
      return "external-sort";
    case OrderStrategy::kComparisonSort:
      return "comparison-sort";
  }
  return "";
}

OrderChoice choose_strategy(const OrderJob& job) {
  if (job.context.is_plain()) {
    return {OrderStrategy::kComparisonSort};
  }
  if (const std::optional<OrderStrategy> forced = job.context.order_overrides().strategy) {
    return forced_choice(job, *forced);
  }
  if (suits_top_n(job)) {
    return {OrderStrategy::kTopN};
  }
  if (job.scan == nullptr) {
    return {OrderStrategy::kParallelSort};
  }
  const std::size_t memory = job.context.memory().limit();
  if (const auto stored = find_stored_order(job); stored && stored->merge_bytes <= memory / 2) {
    return {merging_strategy(job, *stored), stored};
  }
  const std::uint64_t kept_rows = std::min(job.scan_rows(), job.wanted.end - job.wanted.begin);
  if (kept_rows * (job.row_bytes() + sort::kOrderBytesPerRow) > memory) {
    return {OrderStrategy::kExternalSort};
  }
  return {has_few_distinct_keys(job) ? OrderStrategy::kGroupSort : OrderStrategy::kParallelSort};
}

}  // namespace hermod::query
