#include <new>
#include <set>

#include "base/time.h"
#include "table/jobs/merge_policy.h"
#include "table/table_fixture.h"

namespace hermod::table {
namespace {

using namespace std::chrono_literals;
using Outcome = WriteResult::Outcome;

class Phases : public TableFixture {
 protected:
  std::vector<std::string> partitions() {
    const SnapshotPtr snapshot = table()->snapshot();
    std::vector<std::string> names;
    for (const SegmentEntry& entry : snapshot->segments) {
      names.push_back(partition_name(snapshot->definition->partitioning, entry.partition));
    }
    return names;
  }

  Write with_column(const char* name, const Value& value) {
    Write write = write_of({{Value::bigint(1), {}, {}, {}, value}});
    auto schema = std::make_shared<Schema>(*write.decoded_against);
    schema->add({.name = name, .type = value.type()});
    write.schema = schema;
    return write;
  }

  Write advance(std::optional<std::int64_t> from, std::int64_t to) {
    Write write = write_of({row(to)});
    write.advances = {{from, {.source = 7, .partition = 2, .next_offset = to, .fingerprint = 9}}};
    return write;
  }
};

TEST_F(Phases, RowsGoFromBufferToRamToDiskByThemselves) {
  database_->create_table(log_table());
  put({row(1, 5, "a", "disk full"), row(2)});
  pass(199ms);
  EXPECT_THAT(rows(), IsEmpty());
  pass(1ms);
  EXPECT_THAT(rows(), ElementsAre("1|5|a|disk full", "2|NULL|NULL|NULL"));
  EXPECT_EQ(table()->snapshot()->segments.at(0).phase, Phase::kRam);
  pass(30s);
  EXPECT_EQ(table()->snapshot()->segments.at(0).phase, Phase::kDisk);
  EXPECT_THAT(rows(), ElementsAre("1|5|a|disk full", "2|NULL|NULL|NULL"));
  EXPECT_EQ(bytes_under("/data/binlog"), 0);
  EXPECT_EQ(memory_.ingest.used(), 0);
}

TEST_F(Phases, AcknowledgedRowsSurviveAPowerCutInEveryPhase) {
  database_->create_table(log_table());
  put({row(1)});
  table()->flush();
  put({row(2)});
  table()->commit();
  put({row(3)});
  for (int turn = 0; turn < 2; ++turn) {
    crash();
    EXPECT_THAT(rows(), ElementsAre("1|NULL|NULL|NULL", "2|NULL|NULL|NULL", "3|NULL|NULL|NULL"));
  }
}

TEST_F(Phases, TheFirstWriteGivesABlankTableItsDays) {
  database_->create_table({.name = "t"});
  auto schema = std::make_shared<Schema>();
  schema->time_column = schema->add({.name = "ts", .type = Type::kTimestamp});
  Write write = write_of({{Value::timestamp(kOneDay - 1)},
                          {Value::timestamp(kOneDay)},
                          {Value::timestamp(-1)},
                          {Value::timestamp(0)},
                          {Value::timestamp(kMaxKey)},
                          {Value()}});
  write.schema = schema;
  table()->write(std::move(write));
  crash();
  EXPECT_THAT(partitions(),
              ElementsAre("1970-01-01", "1970-01-02", "1969-12-31", "2262-04-11", "NULL"));
  EXPECT_THAT(rows(), testing::SizeIs(6));
  EXPECT_THAT(table()->snapshot()->definition->order, ElementsAre(SortColumn{.column = 0}));
}

TEST_F(Phases, AWriteWhoseSchemaConflictsIsDecodedAgain) {
  database_->create_table(log_table());
  Write first = with_column("a", Value::bigint(7));
  Write same = with_column("a", Value::bigint(8));
  Write other = with_column("b", Value::string("x"));
  Write plain = write_of({row(2)});
  EXPECT_EQ(table()->write(std::move(first)).outcome, Outcome::kWritten);
  EXPECT_EQ(table()->write(std::move(same)).outcome, Outcome::kWritten);
  EXPECT_EQ(table()->write(std::move(other)).outcome, Outcome::kSchemaMoved);
  EXPECT_EQ(table()->write(std::move(plain)).outcome, Outcome::kWritten);
  crash();
  EXPECT_THAT(rows(),
              ElementsAre("1|NULL|NULL|NULL|7", "1|NULL|NULL|NULL|8", "2|NULL|NULL|NULL|NULL"));
}

TEST_F(Phases, AColumnWidensOverStoredIntegers) {
  database_->create_table(log_table());
  put({row(1, 1)});
  table()->flush();
  Write write = write_of({{Value::bigint(2), Value::real(1.5)}});
  auto schema = std::make_shared<Schema>(*write.decoded_against);
  schema->widen(kCount);
  write.schema = schema;
  table()->write(std::move(write));
  table()->optimize();
  crash();
  EXPECT_THAT(rows(), ElementsAre("1|1|NULL|NULL", "2|1.5|NULL|NULL"));
}

TEST_F(Phases, RejectsAndOffsetsCommitWithTheirRowsAndStaleReadersAreFenced) {
  database_->create_table(log_table());
  Write write = advance(std::nullopt, 3);
  write.rejects = {{"topic 2:1", "not JSON", "{"}};
  table()->write(std::move(write));
  for (int turn = 0; turn < 2; ++turn) {
    crash();
    EXPECT_THAT(table()->positions(7), ElementsAre(SourcePosition{7, 2, 3, 9}));
    EXPECT_THAT(rows("_rejects"), ElementsAre(testing::EndsWith("|t|topic 2:1|not JSON|{")));
    EXPECT_EQ(table()->write(advance(std::nullopt, 3)).outcome, Outcome::kStalePosition);
    EXPECT_EQ(table()->write(advance(2, 5)).outcome, Outcome::kStalePosition);
    table()->flush();
  }
  EXPECT_EQ(table()->write(advance(3, 4)).outcome, Outcome::kWritten);
  EXPECT_THAT(committed_rows(), ElementsAre("3|NULL|NULL|NULL", "4|NULL|NULL|NULL"));
  EXPECT_THAT(table()->positions(8), IsEmpty());
}

TEST_F(Phases, ARequestDoesNotMakeASegment) {
  TableDefinition definition = log_table();
  definition.partitioning = {Partitioning::Unit::kValue, kCount};
  database_->create_table(definition);
  for (int request = 0; request < 400; ++request) {
    put({row(request, request % 4)});
    pass(2s);
    // Under five to a partition in RAM, and as many on disk, plus one awaiting its merge.
    ASSERT_LE(segment_count(), 4 * 9);
  }
  EXPECT_THAT(rows(), testing::SizeIs(400));
  table()->optimize();
  EXPECT_THAT(partitions(), testing::UnorderedElementsAre("0", "1", "2", "3"));
}

TEST_F(Phases, RequestsSpreadOverManyDaysLeaveFewSegmentsToADay) {
  constexpr std::int64_t kDays = 1000;
  auto schema = std::make_shared<Schema>();
  schema->time_column = schema->add({.name = "ts", .type = Type::kTimestamp});
  database_->create_table(
      {.name = "t", .schema = schema, .partitioning = {Partitioning::Unit::kDay, 0}});
  for (std::int64_t request = 0; request < 10 * kDays; ++request) {
    put({{Value::timestamp(request % kDays * kOneDay)}});
    pass(2ms);
  }
  EXPECT_LT(segment_count(), (kLeastMergeInputs + 1) * kDays);
  pass(1min);
  EXPECT_EQ(segment_count(), kDays);
  EXPECT_THAT(rows(), testing::SizeIs(10 * kDays));
}

TEST_F(Phases, FilesStayForAnOldSnapshotAndThenGo) {
  database_->create_table(log_table());
  for (const int id : {1, 2}) {
    put({row(id)});
    table()->flush();
  }
  start();
  SnapshotPtr old = table()->snapshot();
  table()->optimize();
  EXPECT_THAT(fakes::rows_of(*old), testing::SizeIs(2));
  EXPECT_THAT(disk_.files_under("/data/tables"), testing::SizeIs(3));
  old.reset();
  EXPECT_THAT(disk_.files_under("/data/tables"), testing::SizeIs(1));
}

TEST_F(Phases, DeleteOnALogTakesUncommittedRowsAndIsDurable) {
  database_->create_table(log_table());
  put({row(1), row(2), row(3)});
  const auto odd = fakes::rows_where([](const Row& row) { return row[kId].slot() % 2 == 1; });
  EXPECT_EQ(table()->delete_rows(odd), 2);
  EXPECT_EQ(table()->delete_rows(odd), 0);
  put({row(5)});
  crash();
  EXPECT_THAT(rows(), ElementsAre("2|NULL|NULL|NULL", "5|NULL|NULL|NULL"));
}

TEST_F(Phases, AListenerGetsJustTheNewRows) {
  database_->create_table(log_table());
  put({row(1)});
  table()->commit();
  std::vector<Row> seen;
  auto listener = std::make_shared<Table::CommitListener>(
      [&](const SnapshotPtr& added) { seen = fakes::rows_of(*added); });
  table()->listen(listener);
  put({row(2)});
  table()->commit();
  listener.reset();
  put({row(3)});
  table()->commit();
  ASSERT_THAT(seen, testing::SizeIs(1));
  EXPECT_EQ(seen[0][kId].slot(), 2);
}

TEST_F(Phases, RowsAreNotCommittedAgainWhenMemoryRunsOutAfterTheyShow) {
  database_->create_table(log_table());
  auto listener = std::make_shared<Table::CommitListener>(
      [](const SnapshotPtr& /*added*/) { throw std::bad_alloc(); });
  table()->listen(listener);
  put({row(1)});
  EXPECT_THROW(table()->commit(), std::bad_alloc);
  listener.reset();
  table()->commit();
  EXPECT_THAT(fakes::rows_of(*table()->snapshot()), testing::SizeIs(1));
}

TEST_F(Phases, ALoadLargerThanMemoryStaysWithinTheBudget) {
  MemoryPlan small(2 << 20);
  Database database({.directory = "/small",
                     .memory = small,
                     .threads = threads_,
                     .files = disk_,
                     .clock = clock_,
                     .jobs = JobMode::kManual});
  const TablePtr loaded = database.create_table(log_table());
  for (std::int64_t batch = 0; batch < 100; ++batch) {
    std::vector<Row> added;
    for (std::int64_t id = batch * 500; id < (batch + 1) * 500; ++id) {
      added.push_back(row(id * id * 7919, id * id * id));
    }
    loaded->write({.decoded_against = loaded->schema(), .rows = fakes::doclist_of(added)});
    ASSERT_LE(small.ingest.used(), small.ingest.limit());
    clock_.advance(100ms);
  }
  loaded->commit();
  EXPECT_THAT(fakes::rows_of(*loaded->snapshot()), testing::SizeIs(50'000));

  const Reservation half = database.reserve_for_ingest(1 << 30);
  loaded->flush();
  const Reservation other_half = database.reserve_for_ingest(1 << 30);
  EXPECT_THAT(failure_of([&] { database.reserve_for_ingest(1000); }), HasSubstr("--memory"));
}

TEST(MergePolicy, KeepsSegmentsFewAndRewritesEachRowSeldom) {
  constexpr MergeLimits kLimits{.rows = 1 << 22, .memory = 1};
  std::vector<SegmentSize> group;
  std::uint64_t rewritten = 0;
  for (int flush = 0; flush < 2000; ++flush) {
    group.push_back({.live_rows = 2000});
    for (MergeRange range; (range = choose_merge(group, kLimits)).count > 0;) {
      const auto first = group.begin() + range.first;
      for (std::size_t next = 1; next < range.count; ++next) {
        first->live_rows += first[next].live_rows;
      }
      rewritten += first->live_rows;
      group.erase(first + 1, first + range.count);
    }
    ASSERT_LE(group.size(), 20);
  }
  EXPECT_LE(rewritten, 6 * 2000 * 2000);
}

}  // namespace
}  // namespace hermod::table
