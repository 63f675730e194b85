// Tiers, generations and covering indexes.

#include <map>

#include "base/hash.h"
#include "table/table_fixture.h"

namespace hermod::table {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::Pair;
using testing::SizeIs;

const CheckRunning kNeverStops = [] {};

TableDefinition tiered(TableDefinition definition, std::uint32_t tiers) {
  definition.tiering = {{kCount, true}, tiers, kTag};
  return definition;
}

TableDefinition derived() {
  TableDefinition definition = log_table();
  definition.query = "a query";
  return definition;
}

/// With scattered counts below a million.
std::vector<Row> scored_rows(std::int64_t first_id, std::int64_t count) {
  std::vector<Row> rows;
  for (std::int64_t id = first_id; id < first_id + count; ++id) {
    rows.push_back(row(id, hash_integer(id) % 1'000'000, id % 2 == 0 ? "even" : "odd", "a note"));
  }
  return rows;
}

/// Gives the ids from 0 up to `count`, each with `count` as its count.
QueryRunner query_of(std::int64_t count) {
  return [count](const TableDefinition&, const RowSink& sink, const CheckRunning&) {
    for (std::int64_t id = 0; id < count; ++id) {
      const Batch rows{
          1, {Vector::repeated(Value::bigint(id), 1), Vector::repeated(Value::bigint(count), 1)}};
      sink(std::vector<ColumnId>{kId, kCount}, rows);
    }
  };
}

class Arrange : public TableFixture {
 protected:
  /// Live rows by tier, with 0 for none.
  std::map<std::uint32_t, std::uint32_t> tier_rows() {
    std::map<std::uint32_t, std::uint32_t> counts;
    const SnapshotPtr snapshot = table()->snapshot();
    for (const SegmentEntry& entry : snapshot->segments) {
      counts[entry.tier.value_or(0)] += entry.live_rows();
    }
    return counts;
  }

  void expect_tiers_in_order() {
    const SnapshotPtr snapshot = table()->snapshot();
    for (const SegmentEntry& better : snapshot->segments) {
      for (const SegmentEntry& worse : snapshot->segments) {
        if (better.tier.value() < worse.tier.value()) {
          ASSERT_GT(better.segment->summary(kCount, Type::kBigint).keys.min,
                    worse.segment->summary(kCount, Type::kBigint).keys.max);
        }
      }
    }
  }

  JobStatus last_job(std::string_view kind) {
    std::vector<JobStatus> jobs = database_->jobs();
    std::erase_if(jobs, [&](const JobStatus& job) { return job.kind != kind; });
    return jobs.empty() ? JobStatus() : jobs.back();
  }

  std::size_t segments_with(const index::CoveringIndex& index) {
    const SnapshotPtr snapshot = table()->snapshot();
    return std::count_if(
        snapshot->segments.begin(), snapshot->segments.end(),
        [&](const auto& entry) { return entry.segment->copy_for(index) != nullptr; });
  }
};

TEST_F(Arrange, EverySamplerGivesAllShardsTheSameEvenTiers) {
  TableDefinition definition = tiered(keyed_table(), 4);
  definition.shards = 2;
  definition.order = {{.column = kId}};
  database_->create_table(definition);
  put(scored_rows(1, 50'000));
  const std::vector<std::string> before = committed_rows();
  for (const auto sampler :
       {sort::Sampler::kSplit, sort::Sampler::kInterval, sort::Sampler::kRandom}) {
    table()->set_options({.sampler = sampler});
    table()->rebuild(kNeverStops);
    expect_tiers_in_order();
    EXPECT_THAT(tier_rows(), SizeIs(4));
    EXPECT_THAT(tier_rows(),
                Each(Pair(testing::_, testing::AllOf(testing::Gt(12'000), testing::Lt(13'000)))));
    EXPECT_EQ(segment_count(), 8);
  }
  EXPECT_EQ(last_job("rebuild").rows_done, 50'000);
  EXPECT_EQ(last_job("rebuild").rows_total, 50'000);
  crash();
  EXPECT_EQ(rows(), before);
}

TEST_F(Arrange, TheSampleLeavesOutDeletedRows) {
  database_->create_table(tiered(log_table(), 2));
  put({row(1, 1), row(2, 2), row(3, 30), row(4, 40), row(5, 50), row(6, 60), row(7, 7), row(8, 8)});
  table()->delete_rows(fakes::rows_where([](const Row& each) { return each[kCount].slot() > 10; }));
  table()->rebuild(kNeverStops);
  EXPECT_THAT(tier_rows(), ElementsAre(Pair(1, 2), Pair(2, 2)));
}

TEST_F(Arrange, ARebuildSpillsToStayWithinItsMemory) {
  MemoryPlan little(16 << 20);
  DatabaseOptions options{"/little", little, threads_, disk_, clock_, JobMode::kManual};
  database_.emplace(options);
  database_->create_table(tiered(log_table(), 2));
  for (std::int64_t first = 1; first < 100'000; first += 5000) {
    put(scored_rows(first, 5000));
    table()->flush();
  }
  const std::vector<std::string> before = rows();
  std::atomic<bool> has_spilled = false;
  table()->rebuild([&] {
    EXPECT_LE(little.jobs.used(), little.jobs.limit() / 4 * 5);
    has_spilled = has_spilled || !disk_.files_under("/little/scratch").empty();
  });
  EXPECT_TRUE(has_spilled);
  EXPECT_THAT(disk_.files_under("/little/scratch"), IsEmpty());
  expect_tiers_in_order();
  EXPECT_EQ(rows(), before);
  database_.reset();
}

TEST_F(Arrange, WritesThatComeDuringARebuildHold) {
  database_->create_table(tiered(keyed_table(), 2));
  put({row(1, 10), row(2, 20), row(3, 30)});
  table()->flush();
  put({row(4, 40)});
  std::once_flag once;
  table()->rebuild([&] {
    std::call_once(once, [&] {
      put({row(1, 99), row(5, 5)});
      erase(4);
      table()->commit();
    });
  });
  const auto expected =
      ElementsAre("1|99|NULL|NULL", "2|20|NULL|NULL", "3|30|NULL|NULL", "5|5|NULL|NULL");
  EXPECT_THAT(rows(), expected);
  put({row(2, 20)});
  crash();
  EXPECT_THAT(rows(), expected);
}

TEST_F(Arrange, AScheduledRebuildRewritesNoMoreThanItMust) {
  database_->create_table(tiered(log_table(), 4));
  put(scored_rows(1, 4000));
  pass(61min);
  EXPECT_EQ(last_job("rebuild").rows_done, 4000);

  put(scored_rows(5000, 100));
  pass(61min);
  EXPECT_EQ(last_job("rebuild").rows_done, 100);
  expect_tiers_in_order();
  const std::uint64_t job = last_job("rebuild").id;
  pass(61min);
  EXPECT_EQ(last_job("rebuild").id, job);

  std::vector<Row> best;
  for (std::int64_t id = 0; id < 900; ++id) {
    best.push_back(row(id, 2'000'000 + id));
  }
  put(best);
  pass(61min);
  EXPECT_THAT(tier_rows(), ElementsAre(Pair(1, 1250), Pair(2, 1250), Pair(3, 1250), Pair(4, 1250)));
}

TEST_F(Arrange, SchedulesOutlastARestartAndTheClosingOfTheTable) {
  options_.max_open_tables = 1;
  TableDefinition definition = derived();
  definition.options.refresh_every = 1h;
  database_->create_table(definition)->refresh(query_of(1), kNeverStops);
  pass(40min);
  crash();
  database_->set_query_runner(query_of(2));
  database_->create_table(log_table("other"));
  pass(19min);
  EXPECT_EQ(last_job("refresh").id, 0);
  pass(2min);
  EXPECT_THAT(rows(), SizeIs(2));

  table()->set_options({.refresh_every = 0s});
  database_->set_query_runner(query_of(3));
  pass(2h);
  EXPECT_THAT(rows(), SizeIs(2));
}

TEST_F(Arrange, OneGenerationIsKeptForARollback) {
  database_->create_table(derived())->refresh(query_of(1), kNeverStops);
  EXPECT_THAT(failure_of([&] { table()->roll_back(); }), HasSubstr("no generation"));
  table()->refresh(query_of(3), kNeverStops);
  table()->refresh(query_of(2), kNeverStops);
  put({row(9)});
  table()->refresh(query_of(0), kNeverStops);
  EXPECT_THAT(rows(), IsEmpty());
  EXPECT_THAT(disk_.files_under("/data/tables"), SizeIs(2));
  crash();
  EXPECT_THAT(rows(), IsEmpty());
  table()->roll_back();
  crash();
  EXPECT_THAT(rows(), ElementsAre("0|2|NULL|NULL", "1|2|NULL|NULL", "9|NULL|NULL|NULL"));
  EXPECT_THAT(failure_of([&] { table()->roll_back(); }), HasSubstr("no generation"));
}

TEST_F(Arrange, ARefreshThatFailsChangesNothingAndSaysWhy) {
  database_->create_table(derived())->refresh(query_of(1), kNeverStops);
  table()->refresh(query_of(2), kNeverStops);
  break_disk(Disk::Operation::kSync, ".segment");
  EXPECT_THAT(failure_of([&] { table()->refresh(query_of(3), kNeverStops); }),
              HasSubstr(".segment"));
  EXPECT_EQ(last_job("refresh").state, "failed");
  EXPECT_EQ(last_job("refresh").stage, "build");
  EXPECT_THAT(last_job("refresh").error, HasSubstr(".segment"));

  const CheckRunning killed = [] { fail(ErrorCode::kCancelled, "killed"); };
  EXPECT_THAT(failure_of([&] { table()->refresh(query_of(3), killed); }), HasSubstr("killed"));
  EXPECT_EQ(last_job("refresh").state, "cancelled");
  EXPECT_THAT(rows(), SizeIs(2));
  EXPECT_THAT(disk_.files_under("/data/tables"), SizeIs(2));
  table()->roll_back();
  EXPECT_THAT(rows(), SizeIs(1));
}

TEST_F(Arrange, DroppingATableEndsItsRefresh) {
  const TablePtr target = database_->create_table(derived());
  const QueryRunner drops = [&](const auto& definition, const auto& sink, const auto& check) {
    database_->drop_table("t");
    query_of(1)(definition, sink, check);
  };
  EXPECT_EQ(failure_of([&] { target->refresh(drops, kNeverStops); }),
            "unknown_table: the table t has been dropped");
}

TEST_F(Arrange, AnIndexIsMadeWhollyOrNotAtAll) {
  const index::CoveringIndex index{"i", {{kCount}}, {kTag}};
  database_->create_table(log_table());
  put({row(1, 2)});
  table()->flush();
  break_disk(Disk::Operation::kSync, ".segment");
  EXPECT_THAT(failure_of([&] { table()->create_index(index, kNeverStops); }),
              HasSubstr(".segment"));
  EXPECT_THAT(table()->definition()->indexes, IsEmpty());

  disk_.intercept(nullptr);
  table()->create_index(index, kNeverStops);
  put({row(2, 1)});
  crash();
  EXPECT_EQ(segments_with(index), 2);
  table()->drop_index("i");
  table()->optimize();
  EXPECT_EQ(segments_with(index), 0);
}

TEST_F(Arrange, MergesCompleteAnIndexThatSegmentsLack) {
  const index::CoveringIndex index{"i", {{kCount}}};
  database_->create_table(derived())->refresh(query_of(1), kNeverStops);
  table()->refresh(query_of(2), kNeverStops);
  table()->create_index(index, kNeverStops);
  table()->roll_back();
  crash();
  EXPECT_EQ(segments_with(index), 0);
  pass(2s);
  EXPECT_EQ(segments_with(index), 1);
}

}  // namespace
}  // namespace hermod::table
