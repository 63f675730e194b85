#include "query/context.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "storage/paged_file.h"

namespace hermod::query {
namespace {

/// About what it costs to wake a sleeping thread and to wait for it at the end.
constexpr auto kWorkWorthHelpers = std::chrono::microseconds(100);
/// Asking after the client is a system call.
constexpr auto kClientCheckInterval = std::chrono::milliseconds(100);

/// No more than the shared budget, so that an operator can plan by the limit.
std::size_t memory_limit_of(const QuerySettings& settings) {
  const MemoryBudget* shared = settings.shared_memory;
  return std::min(settings.memory_limit,
                  shared != nullptr ? shared->limit() : settings.memory_limit);
}

}  // namespace

QueryContext::QueryContext(QuerySettings settings)
    : settings_(std::move(settings)),
      memory_(memory_limit_of(settings_), settings_.shared_memory),
      started_(Clock::now()),
      next_client_check_(started_ + kClientCheckInterval) {}

void QueryContext::reserve(Reservation& reservation, std::size_t bytes, std::string_view cause,
                           std::string_view cure) const {
  if (!reservation.try_resize(bytes)) {
    fail_over_budget(cause, cure);
  }
}

void QueryContext::fail_over_budget(std::string_view cause, std::string_view cure) const {
  constexpr double kMebibyte = 1 << 20;
  const MemoryBudget* shared = settings_.shared_memory;
  if (shared != nullptr && shared->limit() <= memory_.limit()) {
    fail(ErrorCode::kMemoryLimit,
         "{} needs more than is free of the server's {:.4g} MiB of memory for queries. {}, or "
         "start the server with a larger --memory.",
         cause, static_cast<double>(shared->limit()) / kMebibyte, cure);
  }
  fail(ErrorCode::kMemoryLimit,
       "{} reached the query's memory limit of {:.4g} MiB. {}, or raise the memory option.", cause,
       static_cast<double>(memory_.limit()) / kMebibyte, cure);
}

void QueryContext::check_running() {
  check_running_at(Clock::now());
}

void QueryContext::check_running_at(Clock::time_point now) {
  if (now - started_ > settings_.timeout) {
    fail(ErrorCode::kTimeout,
         "the query reached its time-out of {:g} s. Narrow it, or raise the timeout option.",
         std::chrono::duration<double>(settings_.timeout).count());
  }
  check_not_cancelled_at(now);
}

void QueryContext::check_not_cancelled() {
  check_not_cancelled_at(Clock::now());
}

void QueryContext::check_not_cancelled_at(Clock::time_point now) {
  Clock::time_point due = next_client_check_;
  if (now >= due && settings_.is_abandoned &&
      next_client_check_.compare_exchange_strong(due, Clock::time_point::max())) {
    if (settings_.is_abandoned()) {
      cancel();
    }
    next_client_check_ = now + kClientCheckInterval;
  }
  if (cancelled_) {
    if (const std::lock_guard lock(failure_mutex_); failure_) {
      std::rethrow_exception(failure_);
    }
    fail(ErrorCode::kCancelled, "the query was cancelled");
  }
}

void QueryContext::abort(std::exception_ptr failure) {
  const std::lock_guard lock(failure_mutex_);
  if (!cancelled_) {
    failure_ = std::move(failure);
    cancelled_ = true;
  }
}

void QueryContext::for_each_task(std::size_t tasks, const ThreadPool::Body& body) {
  for_each_task_while(tasks, [&](std::size_t task, std::size_t worker) {
    body(task, worker);
    return true;
  });
}

void QueryContext::for_each_task_while(
    std::size_t tasks, const std::function<bool(std::size_t task, std::size_t worker)>& body) {
  const Clock::time_point begun = Clock::now();
  std::size_t done = 0;
  for (auto now = begun; done < tasks && now - begun < kWorkWorthHelpers; now = Clock::now()) {
    check_running_at(now);
    if (!body(done++, 0)) {
      return;
    }
  }

  std::atomic<std::size_t> next = done;
  const auto run_next = [&](std::size_t worker) {
    const std::size_t task = next++;
    check_running();
    if (task < tasks && !body(task, worker)) {
      next = tasks;
    }
  };
  for_each_long_task(std::min(tasks - done, workers().count()), [&](auto, std::size_t worker) {
    try {
      while (next < tasks && !helpers_dismissed_) {
        run_next(worker);
      }
    } catch (...) {
      next = tasks;
      throw;
    }
  });
  while (next < tasks) {
    run_next(0);
  }
}

void QueryContext::for_each_long_task(std::size_t tasks, const ThreadPool::Body& body) {
  if (tasks == 0) {
    return;
  }
  workers().for_each(tasks, [&](std::size_t task, std::size_t worker) {
    check_running();
    const std::uint64_t read_before = storage::bytes_read_by_thread();
    body(task, worker);
    // The caller's own reads are counted once, around the whole plan.
    if (worker != 0) {
      stats_.bytes_read += storage::bytes_read_by_thread() - read_before;
    }
  });
}

}  // namespace hermod::query
