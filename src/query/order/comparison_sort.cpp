#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "query/order/row_shape.h"
#include "query/order/strategies.h"

namespace hermod::query {
namespace {

struct Place {
  std::uint32_t batch = 0;
  std::uint32_t row = 0;
};

Batch copy_rows(const std::vector<Batch>& batches, std::span<const Place> places,
                const std::vector<Type>& types) {
  Batch copy{.row_count = places.size()};
  for (std::size_t column = 0; column < types.size(); ++column) {
    VectorBuilder builder(types[column]);
    for (const Place place : places) {
      builder.add(batches[place.batch].columns[column], place.row);
    }
    copy.columns.push_back(builder.finish());
  }
  return copy;
}

}  // namespace

void push_comparison_sorted(const OrderJob& job, const Sink& sink) {
  const RowShape shape(job, Payload::kColumns);
  RowMaker maker(shape);
  Reservation reservation(job.context.memory());
  std::vector<Batch> batches;
  std::vector<Place> places;
  std::mutex mutex;
  job.input.run(job.context, [&](std::size_t /*worker*/, Batch input) {
    const std::lock_guard lock(mutex);
    Batch batch = sort::with_own_strings(maker.from_input(std::move(input)));
    const std::size_t bytes = sort::bytes_held(batch) + batch.row_count * 2 * sizeof(Place);
    if (!reservation.try_grow(bytes)) {
      job.context.fail_over_budget(fmt::format("ORDER BY, at {} rows,", places.size()),
                                   "Leave out plan=plain, so that the sort can spill");
    }
    for (std::uint32_t row = 0; row < batch.row_count; ++row) {
      places.push_back({static_cast<std::uint32_t>(batches.size()), row});
    }
    batches.push_back(std::move(batch));
    return Flow::kMore;
  });

  constexpr std::size_t kComparisonsPerCheck = std::size_t{1} << 20;
  std::size_t comparisons = 0;
  std::stable_sort(places.begin(), places.end(), [&](Place left, Place right) {
    if (++comparisons % kComparisonsPerCheck == 0) {
      job.context.check_running();
    }
    return std::is_lt(sort::compare_rows(batches[left.batch], left.row, batches[right.batch],
                                         right.row, shape.sort_keys));
  });

  const std::size_t end = std::min<std::uint64_t>(job.wanted.end, places.size());
  for (std::size_t first = job.wanted.begin; first < end; first += sort::kBatchRows) {
    job.context.check_running();
    const std::span some(&places[first], std::min(sort::kBatchRows, end - first));
    if (sink(0, copy_rows(batches, some, job.input.types())) == Flow::kEnough) {
      return;
    }
  }
}

}  // namespace hermod::query
