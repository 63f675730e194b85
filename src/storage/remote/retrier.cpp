#include "storage/remote/retrier.h"

#include <random>
#include <thread>

#include "base/log.h"
#include "storage/remote/object_store.h"

namespace hermod::storage {
namespace {

using Cause = StorageError::Cause;
using std::chrono::steady_clock;

/// A probe that works takes less, so the first query after an outage does not fail.
constexpr std::chrono::seconds kWaitForProbe(1);

void pause_about(std::chrono::milliseconds length) {
  std::random_device random;
  std::this_thread::sleep_for(length * std::uniform_real_distribution(0.5, 1.5)(random));
}

}  // namespace

void Retrier::run(std::string_view action, std::string_view key,
                  const std::function<void()>& attempt) {
  try {
    if (is_down_) {
      probe(attempt);
    } else {
      repeat(patience_.attempts, attempt);
    }
  } catch (const StorageError& error) {
    const char* state = error.cause() == Cause::kRefused ? "refuses" : "is out of reach";
    throw StorageError(error.cause(), fmt::format("the storage {} {}: cannot {} {}: {}", url_,
                                                  state, action, key, error.what()));
  }
}

void Retrier::repeat(int attempts, const std::function<void()>& attempt) {
  const steady_clock::time_point deadline = steady_clock::now() + patience_.stall_timeout;
  std::chrono::milliseconds pause = patience_.first_pause;
  for (int number = 1;; ++number) {
    try {
      attempt();
      if (is_down_.exchange(false)) {
        log::info("the storage {} is back", url_);
      }
      return;
    } catch (const StorageError& error) {
      if (error.cause() == Cause::kRefused) {
        is_down_ = false;
        throw;
      }
      // Even a slow failure gets a second try.
      if (number == attempts || (number > 1 && steady_clock::now() > deadline)) {
        if (!is_down_.exchange(true)) {
          log::warn("the storage {} is out of reach: {}", url_, error.what());
        }
        throw;
      }
    }
    pause_about(pause);
    pause *= 3;
  }
}

void Retrier::probe(const std::function<void()>& attempt) {
  std::unique_lock turn(probing_, std::chrono::system_clock::now() + kWaitForProbe);
  if (!is_down_) {
    turn = {};
    repeat(patience_.attempts, attempt);
  } else if (turn.owns_lock()) {
    repeat(1, attempt);
  } else {
    throw StorageError(Cause::kUnreachable, "it does not answer");
  }
}

}  // namespace hermod::storage
