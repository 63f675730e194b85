#include "storage/remote/task_queue.h"

namespace hermod::storage {

TaskQueue::TaskQueue(std::size_t threads) {
  for (std::size_t count = 0; count < threads; ++count) {
    threads_.emplace_back([this] { work(); });
  }
}

TaskQueue::~TaskQueue() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

bool TaskQueue::try_post(Task task) {
  const std::lock_guard lock(mutex_);
  if (waiting_.size() >= 2 * threads_.size()) {
    return false;
  }
  waiting_.push_back(std::move(task));
  changed_.notify_one();
  return true;
}

void TaskQueue::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopping_ || !waiting_.empty(); });
    if (stopping_) {
      return;
    }
    const Task task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace hermod::storage
