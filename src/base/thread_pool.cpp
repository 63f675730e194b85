#include "base/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>

namespace hermod {

struct ThreadPool::Loop {
  const Body& body;
  const std::size_t tasks;
  const std::size_t workers;
  std::atomic<std::size_t> next_task = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr error;
  // Changed under the pool's mutex.
  std::size_t next_worker = 1;
  std::atomic<std::size_t> active_helpers = 0;

  void work(std::size_t worker) {
    try {
      for (std::size_t task = next_task++; task < tasks; task = next_task++) {
        body(task, worker);
      }
    } catch (...) {
      next_task = tasks;
      if (!failed.exchange(true)) {
        error = std::current_exception();
      }
    }
  }
};

ThreadPool::ThreadPool(std::size_t cores) {
  for (std::size_t count = 1; count < cores; ++count) {
    helpers_.emplace_back([this] { help(); });
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  loop_posted_.notify_all();
  for (std::thread& helper : helpers_) {
    helper.join();
  }
}

void ThreadPool::for_each(std::size_t tasks, std::size_t workers, const Body& body) {
  Loop loop{.body = body, .tasks = tasks, .workers = std::min({workers, tasks, cores()})};
  if (loop.workers > 1) {
    {
      const std::lock_guard lock(mutex_);
      wanting_help_.push_back(&loop);
    }
    for (std::size_t helper = 1; helper < loop.workers; ++helper) {
      loop_posted_.notify_one();
    }
  }
  loop.work(0);
  if (loop.workers > 1) {
    // The last tasks of a short query end within microseconds; a sleep would cost more.
    constexpr int kPolls = 200;
    for (int poll = 0; poll < kPolls && loop.active_helpers > 0; ++poll) {
      std::this_thread::yield();
    }
    std::unique_lock lock(mutex_);
    std::erase(wanting_help_, &loop);
    helper_left_.wait(lock, [&] { return loop.active_helpers == 0; });
  }
  if (loop.error) {
    std::rethrow_exception(loop.error);
  }
}

void ThreadPool::help() {
  pthread_setname_np(pthread_self(), "hermod-pool");
  std::unique_lock lock(mutex_);
  while (true) {
    loop_posted_.wait(lock, [&] { return stopping_ || !wanting_help_.empty(); });
    if (stopping_) {
      return;
    }
    Loop& loop = *wanting_help_.front();
    const std::size_t worker = loop.next_worker++;
    if (loop.next_worker == loop.workers) {
      wanting_help_.erase(wanting_help_.begin());
    }
    ++loop.active_helpers;
    lock.unlock();
    loop.work(worker);
    lock.lock();
    --loop.active_helpers;
    helper_left_.notify_all();
  }
}

Workers Workers::at_most(std::size_t count) const {
  Workers fewer = *this;
  fewer.count_ = std::clamp<std::size_t>(count, 1, count_);
  return fewer;
}

void Workers::for_each(std::size_t tasks, const ThreadPool::Body& body) const {
  if (count_ > 1) {
    pool_->for_each(tasks, count_, body);
    return;
  }
  for (std::size_t task = 0; task < tasks; ++task) {
    body(task, 0);
  }
}

}  // namespace hermod
