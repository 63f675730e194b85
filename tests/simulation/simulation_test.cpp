// Runs SIMULATION_SEEDS seeds from SIMULATION_FIRST_SEED. `./dev simulate` sets them.

#include "simulation/simulation.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "simulation/syncs.h"

namespace hermod::simulation {
namespace {

constexpr int kCrashesPerSeed = 5;

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

class Crashes : public testing::Test {
 protected:
  // The failures that it causes are all logged.
  void SetUp() override { spdlog::set_level(spdlog::level::off); }
};

void run_seeds(std::uint64_t by_default, bool has_storage) {
  const std::uint64_t first = setting("SIMULATION_FIRST_SEED", 0);
  const std::uint64_t seeds = setting("SIMULATION_SEEDS", by_default);
  int acknowledged = 0;
  int failed = 0;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    const Report report =
        simulate({.seed = seed, .crashes = kCrashesPerSeed, .has_storage = has_storage});
    if (report.violation) {
      ADD_FAILURE() << *report.violation << "\nTo replay it: ./dev simulate 1 " << seed;
    }
    acknowledged += report.acknowledged_steps;
    failed += report.failed_steps;
  }
  fmt::print("{} crashes, {} steps acknowledged, {} failed by the disk\n", seeds * kCrashesPerSeed,
             acknowledged, failed);
}

TEST_F(Crashes, LoseAndDoubleNothing) {
  run_seeds(300, /*has_storage=*/false);
}

TEST_F(Crashes, LoseAndDoubleNothingThatIsOffloaded) {
  run_seeds(100, /*has_storage=*/true);
}

TEST_F(Crashes, ASeedReplaysTheSameRun) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Settings settings{.seed = seed, .crashes = kCrashesPerSeed, .has_storage = seed % 2 == 1};
    EXPECT_EQ(simulate(settings).trace_hash, simulate(settings).trace_hash) << seed;
  }
}

TEST_F(Crashes, EverySyncIsListed) {
  std::set<std::string> unlisted;
  const auto note = [&](const Sync& sync) {
    // A site is listed once, with one of the activities that reach it.
    const auto is_its_site = [&](SyncSite site) {
      site.during.reset();
      return site.matches(sync);
    };
    if (std::ranges::none_of(sync_sites(), is_its_site) &&
        std::ranges::none_of(rare_sync_sites(), is_its_site)) {
      unlisted.insert(sync.path);
    }
    return false;
  };
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    simulate(
        {.seed = seed, .crashes = kCrashesPerSeed, .has_storage = seed % 4 == 0, .skips = note});
  }
  EXPECT_THAT(unlisted, testing::IsEmpty()) << "add them to syncs.cpp";
}

class MissingSync : public Crashes, public testing::WithParamInterface<SyncSite> {};

TEST_P(MissingSync, IsNoticed) {
  const auto skips = [&](const Sync& sync) { return GetParam().matches(sync); };
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    Settings settings{.seed = seed,
                      .crashes = kCrashesPerSeed,
                      .has_storage = std::string_view(GetParam().path).starts_with("/storage"),
                      .skips = skips};
    if (simulate(settings).violation) {
      // Otherwise the missing sync might not be the cause.
      settings.skips = nullptr;
      EXPECT_FALSE(simulate(settings).violation);
      fmt::print("noticed by seed {}\n", seed);
      return;
    }
  }
  FAIL() << "no seed noticed";
}

INSTANTIATE_TEST_SUITE_P(Each, MissingSync, testing::ValuesIn(sync_sites()),
                         [](const auto& tested) { return tested.param.name; });

}  // namespace
}  // namespace hermod::simulation
