#include "cluster/ticker.h"

#include <utility>

#include "base/log.h"

namespace hermod::cluster {

Ticker::Ticker(std::string chore, std::chrono::milliseconds pause, std::function<void()> tick)
    : chore_(std::move(chore)), pause_(pause), tick_(std::move(tick)) {}

void Ticker::start() {
  thread_ = std::thread([this] { run(); });
}

void Ticker::wake() {
  const std::lock_guard lock(mutex_);
  is_due_ = true;
  woken_.notify_one();
}

void Ticker::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    woken_.notify_one();
  }
  if (thread_.joinable()) {
    thread_.join();
  }
}

void Ticker::run() {
  std::string last_failure;
  while (true) {
    {
      std::unique_lock lock(mutex_);
      woken_.wait_for(lock, pause_, [this] { return is_due_ || is_stopping_; });
      if (is_stopping_) {
        return;
      }
      is_due_ = false;
    }
    try {
      tick_();
      last_failure.clear();
    } catch (const std::exception& error) {
      if (std::exchange(last_failure, error.what()) != error.what()) {
        log::warn("cannot {}, and will try again: {}", chore_, error.what());
      }
    }
  }
}

}  // namespace hermod::cluster
