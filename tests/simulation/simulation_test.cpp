// HERMOD_SIMULATION_SEEDS seeds are run, from HERMOD_SIMULATION_FIRST_SEED, with
// HERMOD_SIMULATION_CRASHES crashes each. To replay a failure, run its seed alone.

#include "simulation/simulation.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <cstdlib>

namespace hermod::simulation {
namespace {

int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : otherwise;
}

class Crashes : public testing::Test {
 protected:
  // The failures that it causes are all logged.
  void SetUp() override { spdlog::set_level(spdlog::level::off); }
};

TEST_F(Crashes, LoseAndDoubleNothing) {
  const int first = setting("HERMOD_SIMULATION_FIRST_SEED", 0);
  const int seeds = setting("HERMOD_SIMULATION_SEEDS", 20);
  const int crashes = setting("HERMOD_SIMULATION_CRASHES", 10);
  int acknowledged = 0;
  int failed = 0;
  for (int seed = first; seed < first + seeds; ++seed) {
    const Report report = simulate({.seed = static_cast<std::uint64_t>(seed), .crashes = crashes});
    EXPECT_FALSE(report.violation) << *report.violation;
    acknowledged += report.acknowledged_steps;
    failed += report.failed_steps;
  }
  fmt::print("{} crashes, {} steps acknowledged, {} failed\n", seeds * crashes, acknowledged, failed);
}

TEST_F(Crashes, ASeedReplaysTheSameRun) {
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Settings settings{.seed = seed, .crashes = 8};
    EXPECT_EQ(simulate(settings).trace_hash, simulate(settings).trace_hash) << seed;
  }
}

struct Sync {
  const char* name;
  Operation operation;
  /// How the path starts and ends.
  const char* prefix;
  const char* suffix;
  std::optional<Operation> after;
};

class MissingSync : public Crashes, public testing::WithParamInterface<Sync> {};

TEST_P(MissingSync, IsFound) {
  const Sync& sync = GetParam();
  const auto skips = [&](Operation previous, Operation operation, const std::string& path) {
    return operation == sync.operation && path.starts_with(sync.prefix) &&
           path.ends_with(sync.suffix) && previous == sync.after.value_or(previous);
  };
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    if (simulate({.seed = seed, .crashes = 10, .skips = skips}).violation) {
      return;
    }
  }
  FAIL() << "no seed noticed";
}

using enum Operation;

INSTANTIATE_TEST_SUITE_P(
    Each, MissingSync,
    testing::Values(Sync{"BinlogRecord", kSync, "/data/binlog/", ""},
                    Sync{"BinlogCut", kTruncate, "/data/binlog/", ""},
                    Sync{"BinlogNewFile", kSyncDirectory, "/data/binlog", "", kCreate},
                    Sync{"BinlogTrim", kSyncDirectory, "/data/binlog", "", kChangeDirectory},
                    Sync{"SegmentFile", kSync, "/data/tables/", ".segment"},
                    Sync{"TextFile", kSync, "/data/tables/", ".text"},
                    Sync{"SegmentNames", kSyncDirectory, "/data/tables/", ""},
                    Sync{"TableDirectory", kSyncDirectory, "/data/tables", "tables"},
                    Sync{"DropMarker", kSyncDirectory, "/data/dropped", ""},
                    Sync{"DataDirectory", kSyncDirectory, "/data", "/data"},
                    Sync{"CatalogLog", kSync, "/data/catalog/", ".log"},
                    Sync{"CatalogTable", kSync, "/data/catalog/", ".sst"},
                    Sync{"CatalogManifest", kSync, "/data/catalog/MANIFEST", ""},
                    Sync{"CatalogNames", kSyncDirectory, "/data/catalog", ""},
                    Sync{"BackupBinlog", kSync, "/data/scratch/backup/binlog/", ""},
                    Sync{"BackupNames", kSyncDirectory, "/data/scratch/backup", ""},
                    Sync{"BackupRename", kSyncDirectory, "/data/backups", "backups"}),
    [](const auto& tested) { return tested.param.name; });

}  // namespace
}  // namespace hermod::simulation
