#include "query/operator/operator.h"

#include <utility>

namespace hermod::query {

void Operator::run(QueryContext& context, const Sink& sink) {
  const auto begun = QueryContext::Clock::now();
  profile_.has_run = true;
  produce(context, [&](std::size_t worker, Batch batch) {
    if (batch.row_count == 0) {
      return Flow::kMore;
    }
    profile_.rows.fetch_add(batch.row_count, std::memory_order_relaxed);
    return sink(worker, std::move(batch));
  });
  profile_.elapsed = QueryContext::Clock::now() - begun;
}

}  // namespace hermod::query
