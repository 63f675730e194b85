#include "query/order/top_n.h"

#include <algorithm>
#include <optional>

#include "query/order/strategies.h"

namespace hermod::query {
namespace {

/// One worker's best rows.
class Lane {
 public:
  Lane(const OrderJob& job, const RowShape& shape)
      : top(shape.sort_keys, job.wanted.end),
        job_(job),
        leading_key_(job.keys.front().expression),
        maker_(shape),
        reservation_(job.context.memory()) {}

  void offer(const Batch& input) {
    const Buffer<std::uint32_t> rows = top.screen(leading_key_.evaluate(input));
    if (!rows.empty()) {
      add(maker_.from_input(rows.size() == input.row_count ? input : input.take(rows)));
    }
  }

  void add(const Batch& rows) {
    top.add(top.contenders(rows));
    reserve_for(top, job_, reservation_);
  }

  sort::TopRows top;

 private:
  const OrderJob& job_;
  Evaluator leading_key_;
  RowMaker maker_;
  Reservation reservation_;
};

}  // namespace

void reserve_for(const sort::TopRows& top, const OrderJob& job, Reservation& reservation) {
  job.context.reserve(reservation, top.bytes(), "ORDER BY with LIMIT",
                      "Ask for fewer rows or columns");
}

void push_winners(sort::TopRows& top, const OrderJob& job, const RowShape& shape,
                  const Sink& sink) {
  const Batch winners = top.sorted();
  for (std::size_t first = job.wanted.begin; first < winners.row_count; first += sort::kBatchRows) {
    Batch some = winners.slice(first, std::min(sort::kBatchRows, winners.row_count - first));
    if (push_rows(job, shape, std::move(some), sink) == Flow::kEnough) {
      return;
    }
  }
}

void push_top_of_input(const OrderJob& job, const Sink& sink) {
  const RowShape shape(job, Payload::kColumns);
  std::vector<std::optional<Lane>> lanes(job.context.workers().count());
  Lane& first = lanes.front().emplace(job, shape);
  job.input.run(job.context, [&](std::size_t worker, const Batch& batch) {
    std::optional<Lane>& lane = lanes[worker];
    (lane ? *lane : lane.emplace(job, shape)).offer(batch);
    return Flow::kMore;
  });
  for (std::optional<Lane>& lane : std::span(lanes).subspan(1)) {
    if (lane) {
      first.add(lane->top.sorted());
    }
  }
  push_winners(first.top, job, shape, sink);
}

}  // namespace hermod::query
