#include "sort/sampler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

namespace hermod::sort {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Sizes = std::vector<std::uint32_t>;

std::vector<std::size_t> shares_of(const std::vector<OrderedKey>& keys, std::size_t ranges) {
  const Boundaries boundaries = Boundaries::of_sample(keys, ranges);
  std::vector<std::size_t> shares(boundaries.range_count());
  for (const OrderedKey key : keys) {
    ++shares[boundaries.range_of(key)];
  }
  return shares;
}

TEST(Sampler, SplitTakesTheFirstRowsAndIntervalEvenOnes) {
  const Sizes sizes = {10, 0, 30};
  EXPECT_THAT(pick_sample(Sampler::kSplit, sizes, 4),
              ElementsAre(ElementsAre(0), IsEmpty(), ElementsAre(0, 1, 2)));
  EXPECT_THAT(pick_sample(Sampler::kInterval, sizes, 4),
              ElementsAre(ElementsAre(5), IsEmpty(), ElementsAre(5, 15, 25)));
}

TEST(Sampler, TakesAllOfFewRows) {
  for (const Sampler sampler : {Sampler::kRandom, Sampler::kSplit, Sampler::kInterval}) {
    EXPECT_THAT(pick_sample(sampler, Sizes{2, 1}, 100),
                ElementsAre(ElementsAre(0, 1), ElementsAre(0)));
    EXPECT_THAT(pick_sample(sampler, Sizes{}, 100), IsEmpty());
  }
}

TEST(Sampler, RandomIsNotMisledByAPeriod) {
  const auto picked = pick_sample(Sampler::kRandom, Sizes{1'000'000}, 10'000).front();
  ASSERT_EQ(picked.size(), 10'000);
  EXPECT_EQ(std::adjacent_find(picked.begin(), picked.end(), std::greater_equal()), picked.end());
  std::vector<int> by_remainder(4);
  for (const std::uint32_t row : picked) {
    ++by_remainder[row % 4];
  }
  for (const int count : by_remainder) {
    EXPECT_NEAR(count, 2500, 150);
  }
}

TEST(Boundaries, ShareDistinctKeysEvenly) {
  std::vector<OrderedKey> keys(100);
  std::iota(keys.begin(), keys.end(), -50);
  EXPECT_THAT(shares_of(keys, 4), ElementsAre(25, 25, 25, 25));
  EXPECT_THAT(shares_of(keys, 1), ElementsAre(100));
  EXPECT_EQ(Boundaries::of_sample(keys, 4).range_of(kMinKey), 0);
  EXPECT_EQ(Boundaries::of_sample(keys, 4).range_of(kMaxKey), 3);
}

TEST(Boundaries, GiveACommonKeyOneRange) {
  std::vector<OrderedKey> keys(100, 0);
  std::iota(keys.begin(), keys.begin() + 30, 1);
  EXPECT_THAT(shares_of(keys, 4), ElementsAre(70, 10, 10, 10));
  std::iota(keys.begin(), keys.begin() + 30, -30);
  EXPECT_THAT(shares_of(keys, 4), ElementsAre(25, 5, 70));
  EXPECT_THAT(shares_of({7, 7, 7}, 4), ElementsAre(3));
  EXPECT_THAT(shares_of({1, 2}, 4), ElementsAre(1, 1));
  EXPECT_THAT(shares_of({}, 4), ElementsAre(0));
}

}  // namespace
}  // namespace hermod::sort
