#include "http/turnstile.h"

namespace hermod::http {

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
}

Turnstile::Turn::~Turn() {
  const std::lock_guard lock(turnstile_.mutex_);
  --turnstile_.inside_;
  turnstile_.wake_first();
}

void Turnstile::wake_first() {
  if (!waiting_.empty() && inside_ < places_) {
    waiting_.front().notify_one();
  }
}

}  // namespace hermod::http
