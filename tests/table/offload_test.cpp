#include "base/time.h"
#include "table/offload_fixture.h"

namespace hermod::table {
namespace {

using namespace std::chrono_literals;
using testing::SizeIs;
using testing::StartsWith;
using Operation = Disk::Operation;

using Offload = OffloadFixture;

TEST_F(Offload, MovesTheFilesFromUnderASnapshot) {
  database_->create_table(log_table());
  put_and_flush({row(1, 1, "a", "some words")});
  SnapshotPtr before = table()->snapshot();
  offload();
  EXPECT_EQ(phases(), "remote");
  EXPECT_THAT(local_files(), IsEmpty());
  database_->cache().evict(SIZE_MAX);
  EXPECT_EQ(fakes::to_text(fakes::rows_of(*std::exchange(before, nullptr))[0]), "1|1|a|some words");
  crash();
  EXPECT_EQ(phases(), "remote");
  EXPECT_THAT(rows(), ElementsAre("1|1|a|some words"));
}

TEST_F(Offload, AnUploadThatFailsKeepsTheLocalCopyAndLeavesNothingInTheEnd) {
  database_->create_table(log_table());
  put({row(1, 1, "a", "words")});
  break_storage([](Operation operation, const std::string& path) {
    return operation == Operation::kAppend && path.find(".text") != std::string::npos;
  });
  EXPECT_THAT(failure_of([&] { offload(); }), HasSubstr("the storage file:///storage"));
  crash();
  EXPECT_EQ(phases(), "disk");
  mend_storage();
  offload();
  EXPECT_THAT(stored(), SizeIs(3));
  lose_machine();
  EXPECT_THAT(rows(), ElementsAre("1|1|a|words"));
}

TEST_F(Offload, ADamagedFileIsNotPublished) {
  database_->create_table(log_table());
  put_and_flush({row(1, 1, "a", "words")});
  disk_.flip_bit(local_files().back(), 3);
  EXPECT_THAT(failure_of([&] { offload(); }), HasSubstr(".text is damaged"));
  EXPECT_THAT(stored(".manifest"), IsEmpty());
}

TEST_F(Offload, KnowsItsOwnManifestAfterACrash) {
  database_->create_table(log_table());
  put({row(1)});
  break_storage([](Operation operation, const std::string& path) {
    return operation == Operation::kSyncDirectory && path.ends_with("/manifests");
  });
  EXPECT_THAT(failure_of([&] { offload(); }), StartsWith("unavailable"));
  ASSERT_THAT(stored(".manifest"), SizeIs(1));
  crash();
  mend_storage();
  put({row(2)});
  offload();
  EXPECT_THAT(stored(".segment"), SizeIs(2));
  lose_machine();
  EXPECT_THAT(rows(), SizeIs(2));
}

TEST_F(Offload, PublishesNoDeleteWhoseNewRowItLacks) {
  database_->create_table(keyed_table());
  put_and_flush({row(1, 10), row(2, 20)});
  put({row(3, 30)});
  // An update commits during each flush.
  std::int64_t updates = 0;
  disk_.intercept([&](Operation operation, const std::string& path) {
    if (operation == Operation::kCreate && path.ends_with(".segment")) {
      put({row(++updates, 99)});
      table()->commit();
    }
    return Disk::Verdict::kProceed;
  });
  offload();
  disk_.intercept(nullptr);
  ASSERT_EQ(updates, 2);
  lose_machine();
  EXPECT_THAT(rows(), ElementsAre("1|99|NULL|NULL", "2|20|NULL|NULL", "3|30|NULL|NULL"));
}

TEST_F(Offload, AnAdoptedTableFindsItsKeysAgain) {
  database_->create_table(keyed_table());
  put_and_flush({row(1, 10), row(2, 20), row(3, 30)});
  erase(3);
  offload();
  lose_machine();
  break_storage();
  EXPECT_THAT(failure_of([&] { put({row(1, 11)}); }), StartsWith("unavailable"));
  mend_storage();
  crash();
  put({row(1, 11)});
  table()->write(increments({{2, 1}, {3, 1}}));
  crash();
  EXPECT_THAT(rows(), ElementsAre("1|11|NULL|NULL", "2|21|NULL|NULL", "3|1|NULL|NULL"));
}

TEST_F(Offload, SourcesComeAlongWithThePositionsOfTheSameInstant) {
  database_->create_table(log_table());
  const std::uint64_t id = database_->create_object(ObjectKind::kSource, "feed", "settings").id;
  const auto read_to = [&](std::optional<std::int64_t> from, std::int64_t offset) {
    Write write = write_of({row(offset)});
    write.advances = {{from, {.source = id, .partition = 3, .next_offset = offset}}};
    table()->write(std::move(write));
  };
  read_to({}, 5);
  offload();
  read_to(5, 9);
  table()->flush();
  lose_machine();
  const StoredObject source = database_->find_object(ObjectKind::kSource, "feed").value();
  EXPECT_EQ(source.text, "settings");
  EXPECT_THAT(table()->positions(source.id), ElementsAre(SourcePosition{source.id, 3, 5}));
  EXPECT_THAT(rows(), SizeIs(1));
}

TEST_F(Offload, AServerWhoseTableWasAdoptedCanNeitherPublishNorRemove) {
  database_->create_table(log_table());
  put({row(1)});
  offload();
  const std::unique_ptr<Database> other = start_in("/other");
  // So that the number after the first server's is free again.
  other->offload("t");
  other->offload("t");
  const std::vector<std::string> before = stored();

  table()->delete_rows(fakes::rows_where([](const Row&) { return true; }));
  EXPECT_THAT(failure_of([&] { offload(); }), HasSubstr("manifest 4 of epoch 2"));
  settle();
  database_->drop_table("t");
  settle();
  EXPECT_EQ(stored(), before);
}

TEST_F(Offload, AServerThatIsOvertakenInMidUploadPublishesNothing) {
  for (const bool drops : {false, true}) {
    const std::string name = drops ? "dropped" : "kept";
    database_->create_table(log_table(name));
    put({row(1)}, name);
    database_->offload(name);
    put({row(2)}, name);
    const std::size_t files_before = stored(".segment").size();
    bool has_happened = false;
    // The first server freezes once it has uploaded, as it records its attempt.
    disk_.intercept([&](Operation, const std::string& path) {
      const bool has_uploaded = stored(".segment").size() > files_before;
      if (path.starts_with("/data/catalog") && has_uploaded && !std::exchange(has_happened, true)) {
        const std::unique_ptr<Database> other = start_in("/" + name);
        drops ? static_cast<void>(other->drop_table(name)) : other->offload(name);
        while (other->run_due_job()) {
        }
      }
      return Disk::Verdict::kProceed;
    });
    EXPECT_THAT(failure_of([&] { database_->offload(name); }), StartsWith("forbidden"));
    disk_.intercept(nullptr);
  }
  lose_machine();
  EXPECT_THAT(database_->table_names(), ElementsAre("_rejects", "kept"));
  EXPECT_THAT(rows("kept"), SizeIs(1));
}

TEST_F(Offload, OfARestoredBackupAndItsOriginalOnlyTheFirstToPublishGoesOn) {
  database_->create_table(log_table());
  put({row(1)});
  offload();
  database_->backup("b");
  put({row(2)});
  offload();
  const std::unique_ptr<Database> restored = start_in("/data/backups/b");
  EXPECT_THAT(fakes::sorted_rows(*restored->table("t")), SizeIs(1));
  EXPECT_THAT(failure_of([&] { restored->offload("t"); }), StartsWith("forbidden"));
  offload();
}

TEST_F(Offload, AFileStaysInStorageWhileAQueryHoldsIt) {
  database_->create_table(log_table());
  for (const std::int64_t id : {1, 2}) {
    put({row(id)});
    offload();
  }
  SnapshotPtr held = table()->snapshot();
  table()->optimize();
  settle();
  EXPECT_EQ(phases(), "remote");
  EXPECT_THAT(stored(".segment"), SizeIs(3));
  database_->cache().evict(SIZE_MAX);
  EXPECT_THAT(fakes::rows_of(*std::exchange(held, nullptr)), SizeIs(2));
  settle();
  EXPECT_THAT(stored(), SizeIs(2));
}

TEST_F(Offload, ASegmentIsPublishedAndThenMovedByItsAge) {
  TableDefinition definition = log_table();
  definition.options.offload_after = 1h;
  database_->create_table(definition);
  put_and_flush({row(1)});
  pass(40min);
  put_and_flush({row(2)});
  EXPECT_THAT(stored(), IsEmpty());
  crash();
  pass(21min);
  EXPECT_EQ(phases(), "remote disk");
  EXPECT_THAT(stored(".segment"), SizeIs(2));
  const std::vector<std::string> published = stored();
  pass(40min);
  EXPECT_EQ(phases(), "remote remote");
  EXPECT_EQ(stored(), published);
}

TEST_F(Offload, SmallSegmentsInStorageAreMergedInTheEnd) {
  TableDefinition definition = log_table();
  definition.options.offload_after = 0s;
  database_->create_table(definition);
  for (std::int64_t id = 0; id < 5; ++id) {
    put_and_flush({row(id)});
    settle();
  }
  EXPECT_EQ(phases(), "remote");
  EXPECT_THAT(rows(), SizeIs(5));
  EXPECT_THAT(stored(), SizeIs(2));
}

TEST_F(Offload, WritesGoOnThroughAnOutageAndTheRestResumesByItself) {
  TableDefinition definition = keyed_table();
  definition.options.offload_after = 1s;
  database_->create_table(definition);
  put({row(1, 10), row(2, 20)});
  offload();
  break_storage();
  crash();
  put_and_flush({row(3, 30)});
  put({row(1, 11)});
  crash();
  settle();
  EXPECT_THAT(failure_of([&] { rows(); }), HasSubstr("the storage file:///storage"));
  mend_storage();
  pass(1min);
  settle();
  lose_machine();
  EXPECT_THAT(rows(), ElementsAre("1|11|NULL|NULL", "2|20|NULL|NULL", "3|30|NULL|NULL"));
}

TEST_F(Offload, ADroppedTableIsNotAdoptedAndItsFilesGoOnceTheyCan) {
  for (const bool is_reachable : {true, false}) {
    database_->create_table(log_table());
    put({row(1)});
    offload();
    if (!is_reachable) {
      break_storage();
    }
    database_->drop_table("t");
    is_reachable ? lose_machine() : crash();
    mend_storage();
    settle();
    EXPECT_THAT(database_->table_names(), ElementsAre("_rejects"));
    EXPECT_THAT(storage_disk_.list("/storage/tables"), IsEmpty());
  }
}

TEST_F(Offload, ADamagedManifestStopsAnAdoptionByName) {
  database_->create_table(log_table());
  offload();
  storage_disk_.flip_bit(stored(".manifest")[0], 20);
  EXPECT_THAT(failure_of([&] { lose_machine(); }), HasSubstr("0000000001.manifest is damaged"));
}

class Retention : public OffloadFixture, public testing::WithParamInterface<bool> {
 protected:
  void create() {
    auto schema = std::make_shared<Schema>();
    schema->add({.name = "id", .type = Type::kBigint});
    schema->add({.name = "ts", .type = Type::kTimestamp});
    if (GetParam()) {
      schema->primary_key = {kId};
    }
    database_->create_table({.name = "t",
                             .schema = schema,
                             .partitioning = {Partitioning::Unit::kDay, 1},
                             .options = {.retention = 48h}});
  }

  Row on_day(std::int64_t id, int day) const {
    return {Value::bigint(id), Value::of_slot(Type::kTimestamp, midnight_ + day * kOneDay)};
  }

  const Timestamp midnight_ = clock_.timestamp() / kOneDay * kOneDay;
};

TEST_P(Retention, DropsAPartitionSoLongAfterItsEndWhereverItLies) {
  create();
  put({on_day(1, 0), on_day(2, 1), {Value::bigint(3), Value()}});
  offload();
  put_and_flush({on_day(4, 0), on_day(5, -3)});
  settle();
  EXPECT_THAT(rows(), SizeIs(4));
  crash();
  pass(std::chrono::nanoseconds(midnight_ + 3 * kOneDay - clock_.timestamp() - 1));
  EXPECT_THAT(rows(), SizeIs(4));
  settle();
  EXPECT_THAT(rows(), ElementsAre(StartsWith("2|"), StartsWith("3|")));
  EXPECT_THAT(local_files(), IsEmpty());
  EXPECT_THAT(stored(".segment"), SizeIs(2));

  Write again = write_of({on_day(1, 3)});
  again.operations.assign(GetParam() ? 1 : 0, RowOperation::kInsert);
  table()->write(std::move(again));
  EXPECT_THAT(committed_rows(), SizeIs(3));
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutAKey, Retention, testing::Bool());

}  // namespace
}  // namespace hermod::table
