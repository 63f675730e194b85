#include <algorithm>

#include "query/order/strategies.h"

namespace hermod::query {
namespace {

/// Counting reads the leading key once more, which pays if at least half the rows then drop out.
bool is_worth_narrowing(const OrderJob& job) {
  const std::uint64_t rows = job.scan_rows();
  const std::uint64_t end = std::min(job.wanted.end, rows);
  return end - std::min(job.wanted.begin, end) < rows / 2;
}

void add_input(const OrderJob& job, const RowShape& shape, sort::Sorter& sorter) {
  std::vector<std::optional<RowMaker>> makers(job.context.workers().count());
  job.input.run(job.context, [&](std::size_t worker, Batch batch) {
    RowMaker& maker = makers[worker] ? *makers[worker] : makers[worker].emplace(shape);
    sorter.add(maker.from_input(std::move(batch)));
    return Flow::kMore;
  });
}

/// In the scan's own order, so that ties come out the same way on every page of a result.
void add_scan(const OrderJob& job, const ScanPart& part, const RowShape& shape,
              sort::Sorter& sorter) {
  const sort::BatchStreamPtr rows =
      stream_segments(*job.scan, segments_in(*job.scan, part), Travel::kForward, part, shape);
  sort::PacedReader(*rows, job.step_bytes()).for_each([&](Batch batch) {
    sorter.add(std::move(batch));
  });
}

SortOutcome outcome_of(const sort::Sorter& sorter) {
  if (sorter.spilled_runs() > 0) {
    return {OrderStrategy::kExternalSort, sorter.spilled_runs()};
  }
  const bool grouped = sorter.spread() == sort::KeySpread::kFewDistinct;
  return {grouped ? OrderStrategy::kGroupSort : OrderStrategy::kParallelSort};
}

}  // namespace

SortOutcome push_sorted(const OrderJob& job, OrderStrategy planned, const Sink& sink) {
  ScanPart part{.wanted = job.wanted};
  if (job.scan != nullptr) {
    part = is_worth_narrowing(job) ? narrow_scan(job) : whole_scan(job);
  }
  const RowShape shape(job, job.scan != nullptr ? choose_payload(job, part) : Payload::kColumns);

  sort::SortResources resources = job.sort_resources();
  if (planned == OrderStrategy::kExternalSort) {
    resources.run_rows = job.context.order_overrides().run_rows;
  }
  sort::Sorter sorter(
      {shape.sort_keys, shape.payload_columns, part.wanted, job.context.workers()}, resources,
      planned == OrderStrategy::kGroupSort ? sort::KeySpread::kFewDistinct : sort::KeySpread::kAny);
  if (job.scan != nullptr) {
    add_scan(job, part, shape, sorter);
  } else {
    add_input(job, shape, sorter);
  }
  push_rows(job, shape, *sorter.finish(), sink);
  return outcome_of(sorter);
}

}  // namespace hermod::query
