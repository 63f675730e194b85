#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <mutex>
#include <string>
#include <string_view>

#include "base/memory_budget.h"
#include "base/thread_pool.h"
#include "query/order/strategy.h"

namespace hermod::query {

enum class PlanMode {
  kFast,
  /// No predicates, pruning, labels or shortcuts: the answer that every fast path must give.
  kPlain,
};

/// What one statement may use.
struct QuerySettings {
  Workers workers;
  std::size_t memory_limit = std::numeric_limits<std::size_t>::max();
  /// The query's bytes count against this budget too, if there is one.
  MemoryBudget* shared_memory = nullptr;
  std::chrono::nanoseconds timeout = std::chrono::seconds(60);
  PlanMode mode = PlanMode::kFast;
  /// An existing directory for spill files. If empty, a query over its budget fails instead.
  std::string spill_directory;
  /// Whether the client has gone. Asked a few times a second, by one thread at a time.
  std::function<bool()> is_abandoned;
  OrderOverrides order;
};

struct QueryStats {
  /// The rows of the blocks that were examined.
  std::atomic<std::uint64_t> rows_scanned = 0;
  /// From files, past the cache.
  std::atomic<std::uint64_t> bytes_read = 0;
  std::atomic<std::uint64_t> segments_total = 0;
  /// The segments in which a block was examined.
  std::atomic<std::uint64_t> segments_read = 0;
};

/// What all operators of one running statement share. It outlives them. Any thread may call.
class QueryContext {
 public:
  using Clock = std::chrono::steady_clock;

  /// The time-out counts from here.
  explicit QueryContext(QuerySettings settings = {});

  const Workers& workers() const { return settings_.workers; }
  bool is_plain() const { return settings_.mode == PlanMode::kPlain; }
  const std::string& spill_directory() const { return settings_.spill_directory; }
  const OrderOverrides& order_overrides() const { return settings_.order; }
  QueryStats& stats() { return stats_; }
  Clock::time_point started() const { return started_; }
  std::chrono::nanoseconds time_left() const {
    return settings_.timeout - (Clock::now() - started_);
  }

  MemoryBudget& memory() { return memory_; }
  /// Resizes a reservation on memory(), or calls fail_over_budget.
  void reserve(Reservation& reservation, std::size_t bytes, std::string_view cause,
               std::string_view cure) const;
  /// Throws kMemoryLimit. `cause` is like "GROUP BY trace_id, at 4100000 groups," and `cure` like
  /// "Group by a field with fewer values"; the limit and the option that raises it are added.
  [[noreturn]] void fail_over_budget(std::string_view cause, std::string_view cure) const;

  /// Throws kTimeout or kCancelled. Costs a look at the clock: call it once a morsel or batch.
  void check_running();
  /// The same but for the time-out, for work that takes as long as the table is large.
  void check_not_cancelled();
  void cancel() { cancelled_ = true; }
  /// Cancels for a failure on another thread, which the checks then throw. The first one counts.
  void abort(std::exception_ptr failure);

  /// workers().for_each for short tasks. The caller starts alone and wakes helpers only once the
  /// work has outlasted a wake-up. Calls check_running() and counts the helpers' bytes_read.
  void for_each_task(std::size_t tasks, const ThreadPool::Body& body);
  /// The same, but no further task starts once one has returned false.
  void for_each_task_while(std::size_t tasks,
                           const std::function<bool(std::size_t task, std::size_t worker)>& body);
  /// For a few long tasks: helpers are woken at once.
  void for_each_long_task(std::size_t tasks, const ThreadPool::Body& body);

  /// Leaves all short tasks that have not yet started to their loop's caller. For when the client,
  /// not the processor, sets the pace.
  void dismiss_helpers() { helpers_dismissed_ = true; }

 private:
  void check_running_at(Clock::time_point now);
  void check_not_cancelled_at(Clock::time_point now);

  QuerySettings settings_;
  MemoryBudget memory_;
  QueryStats stats_;
  Clock::time_point started_;
  std::atomic<Clock::time_point> next_client_check_;
  std::atomic<bool> cancelled_ = false;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::atomic<bool> helpers_dismissed_ = false;
};

}  // namespace hermod::query
