#include "http/turnstile.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

namespace hermod::http {
namespace {

using namespace std::chrono_literals;

TEST(Turnstile, LetsEveryoneInButNoMoreThanItsPlacesAtOnce) {
  Turnstile turnstile(2);
  std::atomic<int> inside = 0;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&] {
      for (int round = 0; round < 50; ++round) {
        const Turnstile::Turn turn(turnstile, 1h);
        EXPECT_LE(++inside, 2);
        std::this_thread::sleep_for(100us);
        --inside;
      }
    });
  }
}

TEST(Turnstile, APlaceRestsForTwiceItsLastTurn) {
  Turnstile turnstile(1);
  {
    const Turnstile::Turn first(turnstile, 1h);
    std::this_thread::sleep_for(10ms);
  }
  const auto started = std::chrono::steady_clock::now();
  const Turnstile::Turn second(turnstile, 1h);
  EXPECT_GE(std::chrono::steady_clock::now() - started, 20ms);
}

TEST(Turnstile, ThoseInsideOnlyDelayTheOthers) {
  Turnstile turnstile(1);
  const Turnstile::Turn stays(turnstile, 1h);
  const auto started = std::chrono::steady_clock::now();
  const Turnstile::Turn late(turnstile, 20ms);
  EXPECT_GE(std::chrono::steady_clock::now() - started, 20ms);
}

}  // namespace
}  // namespace hermod::http
