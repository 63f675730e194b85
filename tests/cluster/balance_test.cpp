#include "cluster/registry/balance.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

namespace hermod::cluster {
namespace {

using Counts = std::map<MemberId, int>;

int spread_of(Counts counts, std::span<const MemberId> members) {
  const auto [least, most] =
      std::ranges::minmax(members, {}, [&](MemberId id) { return counts[id]; });
  return counts[most] - counts[least];
}

void expect_even(const Owners& owners, std::span<const MemberId> members) {
  Counts totals;
  for (const auto& [generation, shards] : owners) {
    Counts counts;
    for (const MemberId owner : shards) {
      EXPECT_THAT(members, testing::Contains(owner));
      ++counts[owner];
      ++totals[owner];
    }
    EXPECT_LE(spread_of(counts, members), 1);
  }
  EXPECT_LE(spread_of(totals, members), 1);
}

std::vector<ShardId> differences(const Owners& one, const Owners& other) {
  std::vector<ShardId> moved;
  for (const auto& [generation, shards] : one) {
    for (std::uint32_t number = 0; number < shards.size(); ++number) {
      if (shards[number] != other.at(generation)[number]) {
        moved.push_back({generation, number});
      }
    }
  }
  return moved;
}

TEST(Balance, MovesOnlyANewcomersShareOrADeadNodes) {
  const Owners before = balance({{1, std::vector<MemberId>(12)}}, std::vector<MemberId>{1, 2, 3});
  EXPECT_EQ(differences(before, balance(before, std::vector<MemberId>{1, 2, 3, 4})).size(), 3U);
  EXPECT_EQ(differences(before, balance(before, std::vector<MemberId>{1, 3})).size(), 4U);
  EXPECT_THAT(balance(before, {}).at(1), testing::Each(kNobody));
}

/// Nodes hand shards over one at a time, in any order, and plan again after each.
TEST(Balance, IsReachedStepByStepAndThenKept) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 dice(seed);
    std::vector<MemberId> members(1 + dice() % 6);
    std::iota(members.begin(), members.end(), 1);
    Owners owners;
    std::size_t shards = 0;
    for (Generation generation = 1 + dice() % 8; generation > 0; --generation) {
      owners[generation].resize(dice() % 2 == 0 ? 1 : 1 + dice() % 9);
      std::ranges::generate(owners[generation], [&] { return dice() % 8; });
      shards += owners[generation].size();
    }
    for (std::size_t step = 0;; ++step) {
      const Owners planned = balance(owners, members);
      expect_even(planned, members);
      const std::vector<ShardId> moves = differences(owners, planned);
      if (moves.empty()) {
        break;
      }
      ASSERT_LT(step, 2 * shards);
      const ShardId moved = moves[dice() % moves.size()];
      owners[moved.generation][moved.number] = planned.at(moved.generation)[moved.number];
    }
  }
}

TEST(Settle, GivesAwayOnlyWhatHasNoLivingOwner) {
  State state;
  const auto definition =
      std::make_shared<table::TableDefinition>(table::TableDefinition{.name = "t", .shards = 3});
  state.tables["t"] = {
      .id = 1, .definition = definition, .generation = 1, .building = 2, .builder = 9};
  state.placements[1] = {"t", {7, 7, 9}, {1, 1, 1}};
  state.placements[2] = {"t", {7, 9, 9}, {2, 2, 2}};
  state.leaving = {7, 9};

  settle(state, {{7, {}}, {8, {}}}, 5, 1000);

  EXPECT_EQ(state.placements, (std::map<Generation, Placement>{{1, {"t", {7, 7, 8}, {1, 1, 5}}}}));
  EXPECT_EQ(state.discarded, (std::map<Generation, Discarded>{{2, {3, 1000}}}));
  EXPECT_EQ(state.tables["t"].building, kNoGeneration);
  EXPECT_THAT(state.leaving, testing::ElementsAre(7));
}

}  // namespace
}  // namespace hermod::cluster
