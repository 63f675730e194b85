#include "query/operator/operator.h"

#include <utility>

namespace hermod::query {

void Operator::run(QueryContext& context, const Sink& sink) {
  const auto begun = QueryContext::Clock::now();
  profile_.has_run = true;
  // Each has a cache line of its own, so that the workers do not slow each other.
  struct alignas(64) Tally {
    std::uint64_t rows = 0;
  };
  std::vector<Tally> tallies(context.workers().count());
  produce(context, [&](std::size_t worker, Batch batch) {
    if (batch.row_count == 0) {
      return Flow::kMore;
    }
    tallies[worker].rows += batch.row_count;
    return sink(worker, std::move(batch));
  });
  for (const Tally& tally : tallies) {
    profile_.rows += tally.rows;
  }
  profile_.elapsed = QueryContext::Clock::now() - begun;
}

}  // namespace hermod::query
