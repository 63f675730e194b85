#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace hermod::storage {

/// Threads for work that nobody waits for yet, and that may be left undone. Any thread may call.
class TaskQueue {
 public:
  /// Must not throw.
  using Task = std::function<void()>;

  explicit TaskQueue(std::size_t threads);
  /// Waits for the running tasks, and drops the rest.
  ~TaskQueue();

  /// False if too many are waiting, or there is no thread.
  bool try_post(Task task);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> waiting_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace hermod::storage
