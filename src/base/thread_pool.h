#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace hermod {

/// Threads that help whoever runs a parallel loop. The caller always works too, so a loop
/// finishes even when every helper is busy, and loops may nest.
class ThreadPool {
 public:
  /// `worker` is below the loop's worker count and is never in use twice at once, so it can index
  /// per-thread state. The caller is worker 0.
  using Body = std::function<void(std::size_t task, std::size_t worker)>;

  /// With the caller, `cores` threads can work on one loop.
  explicit ThreadPool(std::size_t cores);
  ~ThreadPool();

  std::size_t cores() const { return helpers_.size() + 1; }

  /// Starts tasks 0 to `tasks` - 1 in order and returns when all have ended. After an exception
  /// no further task starts, and the first one is rethrown.
  void for_each(std::size_t tasks, std::size_t workers, const Body& body);

 private:
  struct Loop;

  void help();

  std::mutex mutex_;
  std::condition_variable loop_posted_;
  std::condition_variable helper_left_;
  std::vector<Loop*> wanting_help_;
  bool stopping_ = false;
  std::vector<std::thread> helpers_;
};

/// The share of a pool that one piece of work may use. By default, the calling thread alone.
class Workers {
 public:
  Workers() = default;
  explicit Workers(ThreadPool& pool) : pool_(&pool), count_(pool.cores()) {}

  std::size_t count() const { return count_; }
  /// No more than `count` of these workers, and at least one.
  Workers at_most(std::size_t count) const;
  void for_each(std::size_t tasks, const ThreadPool::Body& body) const;

 private:
  ThreadPool* pool_ = nullptr;
  std::size_t count_ = 1;
};

}  // namespace hermod
