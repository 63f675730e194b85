#include "http/turnstile.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace hermod::http {
namespace {

/// The system itself shares the cores fairly with a turn that is longer than this.
constexpr std::chrono::nanoseconds kLongestRest = std::chrono::milliseconds(50);

}  // namespace

Turnstile::Turn::Turn(Turnstile& turnstile, std::chrono::milliseconds patience)
    : turnstile_(turnstile) {
  std::unique_lock lock(turnstile.mutex_);
  const auto self = turnstile.waiting_.emplace(turnstile.waiting_.end());
  self->wait_for(lock, patience, [&] {
    return self == turnstile.waiting_.begin() && turnstile.inside_ < turnstile.places_;
  });
  turnstile.waiting_.erase(self);
  ++turnstile.inside_;
  turnstile.wake_first();
  const std::chrono::nanoseconds rest = std::exchange(turnstile.rest_owed_, {});
  lock.unlock();
  std::this_thread::sleep_for(rest);
  entered_ = std::chrono::steady_clock::now();
}

Turnstile::Turn::~Turn() {
  const std::lock_guard lock(turnstile_.mutex_);
  --turnstile_.inside_;
  const auto inside_for = std::chrono::steady_clock::now() - entered_;
  turnstile_.rest_owed_ = std::min(turnstile_.rest_owed_ + 2 * inside_for, kLongestRest);
  turnstile_.wake_first();
}

void Turnstile::wake_first() {
  if (!waiting_.empty() && inside_ < places_) {
    waiting_.front().notify_one();
  }
}

}  // namespace hermod::http
