#include <atomic>
#include <random>
#include <thread>

#include "table/table_fixture.h"

namespace hermod::table {
namespace {

using namespace std::chrono_literals;

class Keys : public TableFixture {
 protected:
  void SetUp() override {
    start();
    database_->create_table(keyed_table());
  }

  void add(std::int64_t id, std::int64_t amount) { table()->write(increments({{id, amount}})); }

  WriteResult add_once(const std::string& key, const std::string& reply) {
    Write write = increments({{1, 1}});
    write.idempotency_key = key;
    write.make_reply = [&](auto) { return reply; };
    return table()->write(std::move(write));
  }

  std::vector<std::string> refusals(Write write) {
    write.describe_row = [](std::uint32_t row) { return Reject{.raw = std::to_string(row)}; };
    std::vector<std::string> reasons;
    for (const RefusedRow& refused : table()->write(std::move(write)).refused) {
      reasons.push_back(fmt::format("{}: {}", refused.row, refused.reason));
    }
    return reasons;
  }

  void run_in_background() {
    database_.reset();
    database_.emplace(DatabaseOptions{
        .directory = "/data", .memory = memory_, .threads = threads_, .files = disk_});
    table()->set_options({.commit_interval = 2ms});
  }

  std::int64_t total() {
    std::int64_t sum = 0;
    for (const Row& row : fakes::rows_of(*table()->snapshot())) {
      sum += row[kCount].slot();
    }
    return sum;
  }
};

TEST_F(Keys, TheOldRowIsSeenUntilOneCommitSwitchesAll) {
  put({row(1, 5, "a", "old news"), row(2, 1)});
  table()->commit();
  add(1, 2);
  erase(2);
  add(1, 3);
  add(3, -1);
  EXPECT_THAT(rows(), ElementsAre("1|5|a|old news", "2|1|NULL|NULL"));
  EXPECT_THAT(committed_rows(), ElementsAre("1|10|a|old news", "3|-1|NULL|NULL"));
  ASSERT_EQ(segment_count(), 1);
  EXPECT_EQ(table()->snapshot()->segments[0].segment->row_count(), 2);
}

TEST_F(Keys, ALongUpdateHoldsUpNoJobOfAnotherTable) {
  database_->create_table(log_table("other"));
  put({row(1)});
  put({row(2)}, "other");
  table()->update([&](const SnapshotPtr&) {
    // This table's commit and flush are due too, and would wait for the update for ever.
    std::jthread([&] { pass(30s); }).join();
    return Write();
  });
  EXPECT_EQ(table("other")->snapshot()->segments.at(0).phase, Phase::kDisk);
  pass(1s);
  EXPECT_EQ(table()->snapshot()->segments.at(0).phase, Phase::kDisk);
}

TEST_F(Keys, APatchSetsClearsAndKeepsValuesOfARowOnDisk) {
  put({row(1, 5, "a", "kept")});
  table()->flush();
  start();
  Write write = write_of({row(1, {}, "b")});
  write.operations = {RowOperation::kPatch};
  write.cleared = {{.row = 0, .column = kCount}};
  table()->write(std::move(write));
  EXPECT_THAT(committed_rows(), ElementsAre("1|NULL|b|kept"));
}

TEST_F(Keys, RowsOfOneWriteTakeEffectInOrder) {
  Write write = write_of({row(1, 1, "a"), row(1), row(1, 2), row(1, 3), row(2, 1), row(2)});
  write.operations = {RowOperation::kReplace, RowOperation::kDelete,  RowOperation::kInsert,
                      RowOperation::kInsert,  RowOperation::kReplace, RowOperation::kDelete};
  EXPECT_THAT(refusals(std::move(write)), ElementsAre("3: a row with this primary key exists"));
  EXPECT_THAT(committed_rows(), ElementsAre("1|2|NULL|NULL"));
}

TEST_F(Keys, ABadRowIsRefusedAloneAndChangesNothing) {
  put({row(1, kMaxKey, "a")});
  Write write = write_of({row(1, {}, "changed"), {Value(), Value::bigint(1)}, row(2), row(3)});
  write.operations.assign(4, RowOperation::kPatch);
  write.increments = fakes::doclist_of(
      {{{}, Value::bigint(1)}, {}, {{}, {}, Value::bigint(1)}, {{}, Value::bigint(4)}});
  EXPECT_THAT(refusals(std::move(write)),
              ElementsAre("0: adding 1 to 9223372036854775807 overflows the BIGINT count",
                          "1: the row has no id, which the primary key needs",
                          HasSubstr("2: cannot increment tag, which is VARCHAR")));
  crash();
  EXPECT_THAT(rows(), ElementsAre("1|9223372036854775807|a|NULL", "3|4|NULL|NULL"));
  EXPECT_THAT(rows("_rejects"), testing::SizeIs(3));

  EXPECT_THAT(failure_of([&] {
                table()->write(increments({{3, 1}, {1, 1}}));
              }),
              HasSubstr("overflows"));
  EXPECT_THAT(committed_rows(), testing::Contains("3|4|NULL|NULL"));
}

TEST_F(Keys, AnIncrementPastADoubleKeepsTheColumnFromWidening) {
  add(1, std::int64_t{1} << 53);
  EXPECT_FALSE(table()->schema()->column(kCount).exceeds_double);
  add(1, 1);
  crash();
  EXPECT_TRUE(table()->schema()->column(kCount).exceeds_double);
}

TEST_F(Keys, ACompositeKeyFollowsItsRowAcrossPartitionsAndShards) {
  TableDefinition definition = log_table("c");
  auto schema = std::make_shared<Schema>(*definition.schema);
  schema->primary_key = {kTag, kId};
  definition.schema = schema;
  definition.partitioning = {Partitioning::Unit::kValue, kCount};
  definition.order = {{.column = kId, .descending = true}};
  definition.shards = 3;
  database_->create_table(definition);
  put({row(1, 1, "a"), row(1, 1, ""), row(2, 1, "a")}, "c");
  table("c")->flush();
  put({row(1, 2, "a"), row(1, 3, "")}, "c");
  crash();
  EXPECT_THAT(rows("c"), ElementsAre("1|2|a|NULL", "1|3||NULL", "2|1|a|NULL"));
}

TEST_F(Keys, ADeleteOutlastsFlushesMergesAndRestarts) {
  put({row(1), row(9)});
  table()->flush();
  erase(1);
  table()->flush();
  put({row(2)});
  table()->flush();
  crash();
  EXPECT_THAT(rows(), ElementsAre("2|NULL|NULL|NULL", "9|NULL|NULL|NULL"));
  table()->optimize();
  crash();
  add(1, 1);
  EXPECT_THAT(committed_rows(),
              ElementsAre("1|1|NULL|NULL", "2|NULL|NULL|NULL", "9|NULL|NULL|NULL"));
}

TEST_F(Keys, AReplayAfterAFlushAppliesNothingTwice) {
  add(1, 1);
  break_disk(Disk::Operation::kChangeDirectory, "binlog/");
  table()->flush();
  disk_.intercept(nullptr);
  ASSERT_GT(bytes_under("/data/binlog"), 0);
  crash();
  EXPECT_THAT(rows(), ElementsAre("1|1|NULL|NULL"));
}

TEST_F(Keys, ARepeatedKeyGetsTheFirstReplyForADay) {
  EXPECT_EQ(add_once("r1", "first").reply, "first");
  EXPECT_EQ(add_once("r1", "second").reply, "first");
  crash();
  EXPECT_EQ(add_once("r1", "second").outcome, WriteResult::Outcome::kRepeated);
  table()->flush();
  crash();
  EXPECT_EQ(add_once("r1", "second").reply, "first");
  EXPECT_EQ(add_once("r2", "other").reply, "other");
  EXPECT_THAT(committed_rows(), ElementsAre("1|2|NULL|NULL"));
  pass(25h);
  EXPECT_EQ(add_once("r1", "late").reply, "late");
}

TEST_F(Keys, AFailedSyncLeavesNoTraceInLaterIncrements) {
  add(1, 1);
  break_disk(Disk::Operation::kSync, "binlog");
  EXPECT_THAT(failure_of([&] { add_once("r1", "lost"); }), HasSubstr("injected"));
  disk_.intercept(nullptr);
  EXPECT_EQ(add_once("r1", "kept").reply, "kept");
  EXPECT_THAT(committed_rows(), ElementsAre("1|2|NULL|NULL"));
  crash();
  EXPECT_THAT(rows(), ElementsAre("1|2|NULL|NULL"));
}

TEST_F(Keys, AMergeKeepsTheDeletesThatRaceWithIt) {
  put({row(1, 1), row(2, 1)});
  table()->flush();
  put({row(3, 1)});
  table()->flush();
  bool has_raced = false;
  disk_.intercept([&](Disk::Operation operation, const std::string& path) {
    if (operation == Disk::Operation::kCreate && path.ends_with(".segment") &&
        !std::exchange(has_raced, true)) {
      add(1, 1);
      erase(3);
      table()->flush();
    }
    return Disk::Verdict::kProceed;
  });
  table()->optimize();
  ASSERT_TRUE(has_raced);
  EXPECT_THAT(rows(), ElementsAre("1|2|NULL|NULL", "2|1|NULL|NULL"));
  disk_.intercept(nullptr);
  crash();
  EXPECT_THAT(rows(), ElementsAre("1|2|NULL|NULL", "2|1|NULL|NULL"));
}

TEST_F(Keys, OptimizePurgesADeletedKeyFromEveryFile) {
  TableDefinition definition = log_table("c");
  auto schema = std::make_shared<Schema>(*definition.schema);
  schema->primary_key = {kTag};
  definition.schema = schema;
  database_->create_table(definition);
  const auto holders = [&] {
    std::vector<std::string> paths = disk_.files_under("/data");
    std::erase_if(paths, [&](const std::string& path) {
      return disk_.content(path).find("zqxjk") == std::string::npos;
    });
    return paths;
  };
  put({row(1, 1, "zqxjk", "zqxjk"), row(2, 1, "stays", "stays")}, "c");
  table("c")->optimize();
  ASSERT_THAT(holders(), testing::Not(IsEmpty()));
  table("c")->delete_rows(fakes::rows_where([](const Row& row) { return row[kId].slot() == 1; }));
  table("c")->optimize();
  EXPECT_THAT(holders(), IsEmpty());
  EXPECT_THAT(rows("c"), ElementsAre("2|1|stays|stays"));
}

TEST_F(Keys, UpdateAndDeleteSeeUncommittedRows) {
  put({row(1, 1), row(2, 20), row(3, 30)});
  table()->update([&](const SnapshotPtr& snapshot) {
    std::vector<Row> doubled = fakes::rows_of(*snapshot);
    for (Row& changed : doubled) {
      changed[kCount] = Value::bigint(changed[kCount].slot() * 2);
    }
    return write_of(doubled);
  });
  add(1, 100);
  const auto large = fakes::rows_where([](const Row& row) { return row[kCount].slot() > 50; });
  EXPECT_EQ(table()->delete_rows(large), 2);
  EXPECT_THAT(rows(), ElementsAre("2|40|NULL|NULL"));
}

TEST_F(Keys, RowsAreFoundInEveryBlockOfALargeSegment) {
  std::vector<Row> many;
  std::vector<std::pair<std::int64_t, std::int64_t>> steps;
  for (std::int64_t id = 0; id < 5000; ++id) {
    many.push_back(row(id, 0));
    if (id % 1024 < 2 || id % 1024 == 1023 || id == 4999) {
      steps.emplace_back(id, 1);
    }
  }
  put(many);
  table()->flush();
  table()->write(increments(steps));
  EXPECT_THAT(committed_rows(), testing::SizeIs(5000));
  EXPECT_EQ(total(), steps.size());
}

TEST_F(Keys, NoReaderSeesHalfATransferWhileAllJobsRun) {
  run_in_background();
  std::vector<Row> accounts;
  for (int id = 0; id < 100; ++id) {
    accounts.push_back(row(id, 100));
  }
  put(accounts);
  table()->commit();

  std::vector<std::jthread> threads;
  for (int seed = 0; seed < 3; ++seed) {
    threads.emplace_back([&, seed] {
      std::mt19937 random(seed);
      for (int turn = 0; turn < 300; ++turn) {
        table()->write(increments({{random() % 100, 7}, {random() % 100, -7}}));
        if (turn % 20 == seed) {
          seed == 0 ? table()->optimize() : table()->flush();
        }
      }
    });
  }
  threads.emplace_back([&] {
    for (int turn = 0; turn < 200; ++turn) {
      ASSERT_EQ(total(), 10'000);
      ASSERT_THAT(rows(), testing::SizeIs(100));
    }
  });
  threads.clear();
  const std::vector<std::string> before = committed_rows();
  crash();
  EXPECT_EQ(rows(), before);
}

TEST_F(Keys, UpsertsDuringFlushesAndMergesKeepTheCountAndTheLastValuesWin) {
  run_in_background();
  const auto upsert_all = [&](std::int64_t count) {
    for (std::int64_t id = 0; id < 100; id += 2) {
      put({row(id, count), row(id + 1, count)});
    }
    table()->commit();
  };
  upsert_all(0);
  std::jthread churn([&](const std::stop_token& stop) {
    for (int turn = 0; !stop.stop_requested(); ++turn) {
      turn % 4 == 0 ? table()->optimize() : table()->flush();
      ASSERT_THAT(rows(), testing::SizeIs(100));
    }
  });
  for (std::int64_t count = 1; count <= 50; ++count) {
    upsert_all(count);
    ASSERT_EQ(total(), 100 * count);
  }
}

TEST_F(Keys, ConcurrentIncrementsCountOnceThoughSyncsFail) {
  std::atomic<int> syncs = 0;
  disk_.intercept([&](Disk::Operation operation, const std::string& path) {
    if (operation != Disk::Operation::kSync || !path.ends_with(".binlog")) {
      return Disk::Verdict::kProceed;
    }
    // Lets other writers build on the record meanwhile.
    std::this_thread::sleep_for(200us);
    return ++syncs % 5 == 0 ? Disk::Verdict::kFail : Disk::Verdict::kProceed;
  });
  run_in_background();
  std::atomic<int> acknowledged = 0;
  std::vector<std::jthread> threads;
  for (int writer = 0; writer < 4; ++writer) {
    threads.emplace_back([&] {
      for (int turn = 0; turn < 150; ++turn) {
        acknowledged += failure_of([&] { add(turn % 2, 1); }) == "no failure" ? 1 : 0;
      }
    });
  }
  threads.clear();
  table()->commit();
  EXPECT_LT(acknowledged, 600);
  EXPECT_EQ(total(), acknowledged);
  crash();
  EXPECT_EQ(total(), acknowledged);
  disk_.intercept(nullptr);
}

}  // namespace
}  // namespace hermod::table
