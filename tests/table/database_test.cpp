#include "table/table_fixture.h"

namespace hermod::table {
namespace {

using namespace std::chrono_literals;
using testing::SizeIs;
using testing::StartsWith;

class Directory : public TableFixture {
 protected:
  void SetUp() override {
    start();
    database_->create_table(log_table());
  }

  std::string first_file(const std::string& suffix) {
    for (const std::string& path : disk_.files_under("/data")) {
      if (path.ends_with(suffix)) {
        return path;
      }
    }
    throw std::runtime_error("no such file");
  }
};

TEST_F(Directory, NamesAreUniqueAndMistakesAreExplained) {
  database_->create_table(log_table("events"));
  database_->create_object(ObjectKind::kView, "v", "SELECT 1");
  EXPECT_THAT(failure_of([&] { database_->create_table(log_table()); }), HasSubstr("exists"));
  EXPECT_EQ(database_->create_table(keyed_table(), IfExists::kKeep), table());
  EXPECT_THAT(failure_of([&] { database_->create_table(log_table("v")); }), HasSubstr("view"));
  EXPECT_THAT(failure_of([&] { database_->create_object(ObjectKind::kView, "t", ""); }),
              HasSubstr("table"));
  EXPECT_THAT(failure_of([&] { table("evnts"); }), HasSubstr("did you mean \"events\""));
  EXPECT_THAT(failure_of([&] { database_->drop_table("_rejects"); }), HasSubstr("DELETE"));
  EXPECT_THAT(failure_of([&] { Database second(options_); }), HasSubstr("/data is in use"));
  EXPECT_THAT(database_->table_names(), ElementsAre("_rejects", "events", "t"));
}

TEST_F(Directory, DefinitionsAndObjectsSurvive) {
  const std::uint64_t first = database_->create_object(ObjectKind::kSource, "s", "one").id;
  database_->drop_object(ObjectKind::kSource, "s");
  database_->create_object(ObjectKind::kSource, "s", "two");
  database_->replace_object(ObjectKind::kSource, "s", "three");
  table()->add_column({.name = "extra", .type = Type::kDouble, .declared = true});
  table()->set_options({.commit_interval = 1h});
  crash();
  EXPECT_EQ(database_->find_object(ObjectKind::kSource, "s")->text, "three");
  EXPECT_NE(database_->find_object(ObjectKind::kSource, "s")->id, first);
  EXPECT_THAT(database_->objects(ObjectKind::kView), IsEmpty());
  EXPECT_EQ(table()->snapshot()->schema().columns().back().name, "extra");
  put({row(1)});
  pass(10min);
  EXPECT_THAT(rows(), IsEmpty());
}

TEST_F(Directory, ADroppedTableServesItsRunningQueryAndThenLeavesNothing) {
  put({row(1)});
  table()->flush();
  put({row(2)});
  TablePtr dropped = table();
  SnapshotPtr running = dropped->snapshot();
  EXPECT_TRUE(database_->drop_table("t"));
  EXPECT_FALSE(database_->drop_table("t"));
  EXPECT_THAT(failure_of([&] { dropped->write({.decoded_against = dropped->schema()}); }),
              StartsWith("unknown_table"));
  database_->create_table(log_table());
  EXPECT_THAT(fakes::rows_of(*running), SizeIs(1));
  running.reset();
  dropped.reset();
  pass(5s);
  EXPECT_THAT(disk_.list("/data/tables"), IsEmpty());
  EXPECT_THAT(disk_.list("/data/dropped"), IsEmpty());
  crash();
  EXPECT_THAT(rows(), IsEmpty());
}

TEST_F(Directory, IdleTablesAreClosedAndOpenAgain) {
  options_.max_open_tables = 3;
  start();
  const std::weak_ptr<Table> first = table();
  put({row(-1)});
  for (int number = 0; number < 20; ++number) {
    const std::string name = fmt::format("t{}", number);
    database_->create_table(log_table(name));
    put({row(number)}, name);
    pass(1s);
  }
  EXPECT_TRUE(first.expired());
  EXPECT_THAT(rows(), ElementsAre("-1|NULL|NULL|NULL"));
  EXPECT_THAT(rows("t7"), ElementsAre("7|NULL|NULL|NULL"));
}

TEST_F(Directory, TablesWithManySegmentsAreClosedSooner) {
  constexpr int kTables = 16;
  std::vector<Row> partitions;
  for (int id = 0; id < 100; ++id) {
    partitions.push_back(row(id, id, "tag", "note"));
  }
  for (int number = 0; number < kTables; ++number) {
    TableDefinition definition = log_table(fmt::format("t{}", number));
    definition.partitioning = {Partitioning::Unit::kValue, kId};
    database_->create_table(definition);
    put(partitions, definition.name);
  }
  database_->close();
  database_.reset();

  MemoryPlan little(8 << 20);
  Database small({.directory = "/data",
                  .memory = little,
                  .threads = threads_,
                  .files = disk_,
                  .jobs = JobMode::kManual});
  std::vector<std::weak_ptr<Table>> opened;
  for (int number = 0; number < kTables; ++number) {
    const TablePtr next = small.table(fmt::format("t{}", number));
    EXPECT_THAT(fakes::sorted_rows(*next), SizeIs(100));
    opened.push_back(next);
  }
  EXPECT_TRUE(opened.front().expired());
  EXPECT_FALSE(opened[kTables - 2].expired());
}

TEST_F(Directory, CloseLeavesAnEmptyBinlog) {
  Write write = write_of({row(1)});
  write.rejects = {{"here", "bad", "x"}};
  table()->write(std::move(write));
  database_->close();
  EXPECT_EQ(bytes_under("/data/binlog"), 0);
  crash();
  EXPECT_THAT(rows(), SizeIs(1));
  EXPECT_THAT(rows("_rejects"), SizeIs(1));
}

TEST_F(Directory, AFullDiskLosesNothingStartsAnswersDropsAndResumes) {
  database_->create_table(log_table("large"));
  put({row(1)}, "large");
  table("large")->flush();
  put({row(1)});
  disk_.set_free_bytes(30);
  EXPECT_THAT(failure_of([&] { put({row(2)}); }), StartsWith("disk_full"));
  EXPECT_THAT(failure_of([&] { table()->flush(); }), StartsWith("disk_full"));
  EXPECT_THAT(failure_of([&] { database_->create_table(log_table("u")); }),
              StartsWith("disk_full"));
  EXPECT_EQ(database_->jobs().back().state, "failed");
  disk_.set_free_bytes(0);
  start();
  EXPECT_THAT(rows(), ElementsAre("1|NULL|NULL|NULL"));
  EXPECT_TRUE(database_->drop_table("large"));
  EXPECT_THAT(disk_.files_under("/data/tables"), IsEmpty());
  EXPECT_THAT(database_->table_names(), ElementsAre("_rejects", "t"));

  disk_.set_free_bytes(Disk::kUnlimited);
  put({row(3)});
  pass(1min);
  EXPECT_EQ(bytes_under("/data/binlog"), 0);
  crash();
  EXPECT_THAT(rows(), ElementsAre("1|NULL|NULL|NULL", "3|NULL|NULL|NULL"));
  EXPECT_THAT(database_->table_names(), ElementsAre("_rejects", "t"));
}

TEST_F(Directory, ABackupIsOneInstantAndStandsAlone) {
  put({row(1)});
  table()->flush();
  put({row(2)});
  database_->backup("monday");
  EXPECT_THAT(failure_of([&] { database_->backup("monday"); }), StartsWith("already_exists"));
  EXPECT_THAT(failure_of([&] { database_->backup("../outside"); }), StartsWith("bad_request"));
  put({row(3)});
  database_->drop_table("t");
  options_.directory = "/data/backups/monday";
  crash();
  EXPECT_THAT(rows(), ElementsAre("1|NULL|NULL|NULL", "2|NULL|NULL|NULL"));
}

TEST_F(Directory, CheckNamesEachDamagedFile) {
  put({row(1, 1, "a", "some text")});
  database_->close();
  start();
  put({row(2)});
  put({row(3)});
  EXPECT_THAT(failure_of([&] { check_directory("/data", disk_); }), HasSubstr("in use"));
  database_.reset();
  EXPECT_THAT(check_directory("/data", disk_), IsEmpty());
  for (const char* suffix : {".segment", ".text", ".binlog", ".sst"}) {
    const std::string path = first_file(suffix);
    disk_.flip_bit(path, 10);
    EXPECT_THAT(check_directory("/data", disk_), testing::Contains(HasSubstr(path)));
    disk_.flip_bit(path, 10);
  }
}

TEST_F(Directory, ADamagedSegmentIsNamedAndStopsNeitherTheStartNorADrop) {
  database_->create_table(keyed_table("k"));
  put({row(1), row(2)}, "k");
  table("k")->flush();
  put({row(1)}, "k");
  put({row(5)});
  const std::string path = first_file(".segment");
  disk_.flip_bit(path, 3);
  start();
  EXPECT_THAT(failure_of([&] { rows("k"); }), HasSubstr(path));
  EXPECT_THAT(rows(), SizeIs(1));
  EXPECT_TRUE(database_->drop_table("k"));
}

TEST_F(Directory, ACatalogThatHasLostWritesStopsTheStart) {
  start();
  put({row(1)});
  table()->flush();
  database_.reset();
  disk_.flip_bit(first_file(".log"), 20);
  EXPECT_THAT(failure_of([&] { start(); }), HasSubstr("catalog"));
  EXPECT_THAT(disk_.files_under("/data/tables"), SizeIs(1));
}

}  // namespace
}  // namespace hermod::table
