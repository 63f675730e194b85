#include "query/plan/delivery.h"

#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace hermod::query {
namespace {

/// With so many rows waiting, the helpers take no further task.
constexpr std::size_t kRowsAheadOfClient = 8 << 10;
/// With so many, a helper that is still in its task waits for the sink after all.
constexpr std::size_t kMaxWaitingRows = 48 << 10;

class Delivery {
 public:
  Delivery(QueryContext& context, ResultSink& sink) : context_(context), sink_(sink) {}

  void add(Batch batch) {
    std::unique_lock lock(waiting_mutex_);
    waiting_rows_ += batch.row_count;
    waiting_.push_back(std::move(batch));
    const std::size_t rows = waiting_rows_;
    lock.unlock();

    const bool is_helper = std::this_thread::get_id() != caller_;
    if (is_helper && rows >= kRowsAheadOfClient) {
      context_.dismiss_helpers();
    }
    if (!is_helper || rows >= kMaxWaitingRows) {
      drain();
    }
  }

  void drain() {
    const std::lock_guard turn(sink_mutex_);
    std::unique_lock lock(waiting_mutex_);
    const std::vector<Batch> batches = std::exchange(waiting_, {});
    waiting_rows_ = 0;
    lock.unlock();

    // After the sink has thrown, that error is on its way, and the sink must get nothing more.
    if (std::exchange(sink_has_failed_, true)) {
      return;
    }
    for (const Batch& batch : batches) {
      context_.check_running();
      sink_.add(batch);
    }
    sink_has_failed_ = false;
  }

 private:
  QueryContext& context_;
  const std::thread::id caller_ = std::this_thread::get_id();

  std::mutex sink_mutex_;
  ResultSink& sink_;
  bool sink_has_failed_ = false;

  std::mutex waiting_mutex_;
  std::vector<Batch> waiting_;
  std::size_t waiting_rows_ = 0;
};

}  // namespace

void deliver(Operator& root, QueryContext& context, ResultSink& sink) {
  Delivery delivery(context, sink);
  root.run(context, [&](std::size_t /*worker*/, Batch batch) {
    delivery.add(std::move(batch));
    return Flow::kMore;
  });
  delivery.drain();
}

}  // namespace hermod::query
