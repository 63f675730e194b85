#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <stdexcept>

#include "base/memory_budget.h"
#include "base/thread_pool.h"

namespace hermod {
namespace {

TEST(MemoryBudget, ARefusalByAnAncestorTakesNothing) {
  MemoryBudget parent(100);
  MemoryBudget child(80, &parent);
  ASSERT_TRUE(parent.try_take(50));
  {
    Reservation held(child);
    EXPECT_TRUE(held.try_resize(40));
    EXPECT_FALSE(held.try_grow(20));
    EXPECT_EQ(child.used(), 40);
    EXPECT_EQ(parent.used(), 90);
    held.force_resize(200);
    EXPECT_TRUE(held.try_resize(150));
  }
  EXPECT_EQ(child.used(), 0);
  EXPECT_EQ(parent.used(), 50);
  EXPECT_FALSE(parent.try_take(SIZE_MAX));
}

TEST(MemoryBudget, ReclaimsBeforeItRefuses) {
  MemoryBudget total(100);
  MemoryBudget cache(100, &total);
  total.set_reclaimer([&](std::size_t bytes) { cache.give_back(std::min(bytes, cache.used())); });
  ASSERT_TRUE(cache.try_take(90));
  EXPECT_TRUE(total.try_take(60));
  EXPECT_FALSE(total.try_take(60));
}

TEST(ThreadPool, NestedLoopsRunEachTaskOnceAndNoWorkerTwiceAtOnce) {
  ThreadPool pool(4);
  std::array<std::atomic<int>, 1000> runs{};
  std::array<std::atomic<bool>, 3> is_busy{};
  pool.for_each(100, is_busy.size(), [&](std::size_t outer, std::size_t worker) {
    EXPECT_FALSE(is_busy.at(worker).exchange(true));
    pool.for_each(10, 4, [&](std::size_t inner, std::size_t) { ++runs[outer * 10 + inner]; });
    is_busy[worker] = false;
  });
  for (const std::atomic<int>& count : runs) {
    ASSERT_EQ(count, 1);
  }
}

TEST(ThreadPool, AnExceptionEndsTheLoopAndReachesTheCaller) {
  ThreadPool pool(2);
  std::atomic<int> started = 0;
  const ThreadPool::Body throwing = [&](std::size_t, std::size_t) {
    ++started;
    throw std::out_of_range("stop");
  };
  EXPECT_THROW(pool.for_each(1000, 2, throwing), std::out_of_range);
  EXPECT_LE(started, 2);
}

}  // namespace
}  // namespace hermod
