#include <random>
#include <thread>

#include "table/offline/parts.h"
#include "table/offload_fixture.h"

namespace hermod::table {
namespace {

using testing::SizeIs;
using testing::StartsWith;

class Attach : public OffloadFixture {
 protected:
  /// Each batch is flushed by itself.
  void build(const TableDefinition& definition, const PartPlace& place,
             const std::vector<std::vector<Row>>& batches) {
    PartWriter writer(*store_, place, definition);
    finish(writer, definition, batches);
  }
  void finish(PartWriter& writer, const TableDefinition& definition,
              const std::vector<std::vector<Row>>& batches) {
    Disk disk;
    MemoryPlan memory(256 << 20);
    Database workshop({.directory = "/workshop",
                       .memory = memory,
                       .threads = threads_,
                       .files = disk,
                       .jobs = JobMode::kManual});
    const TablePtr made = workshop.create_table(definition);
    for (const std::vector<Row>& batch : batches) {
      made->write({.decoded_against = made->schema(), .rows = fakes::doclist_of(batch)});
      made->flush();
    }
    made->optimize();
    writer.finish(*made->snapshot());
  }

  void attach(const std::string& name = "b") {
    database_->attach("t", name, [] {});
  }
  std::string refusal(const std::string& name = "b") {
    return failure_of([&] { attach(name); });
  }
  std::vector<std::uint32_t> tiers() {
    std::vector<std::uint32_t> found;
    const SnapshotPtr snapshot = table()->snapshot();
    for (const SegmentEntry& entry : snapshot->segments) {
      found.push_back(entry.tier.value_or(0));
    }
    return found;
  }
};

TEST_F(Attach, ItsKeysReplaceTheTablesAndALaterPartsAnEarlierOnes) {
  build(keyed_table(), {"b", 0}, {{row(1, 10, "a", "first part"), row(2, 20), row(3, 30)}});
  build(keyed_table(), {"b", 1}, {{row(3, 31, "b", "second part"), row(4, 40)}});
  database_->create_table(keyed_table());
  put_and_flush({row(1, 1), row(5, 5)});
  put({row(2, 2)});
  const SnapshotPtr before = table()->snapshot();
  attach();
  EXPECT_THAT(fakes::rows_of(*before), SizeIs(2));
  table()->write(increments({{1, 1}, {3, 1}, {5, 1}}));
  erase(4);
  EXPECT_THAT(committed_rows(), ElementsAre("1|11|a|first part", "2|20|NULL|NULL",
                                            "3|32|b|second part", "5|6|NULL|NULL"));
}

TEST_F(Attach, GivesWhatWritingTheRowsWould) {
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 dice(seed);
    const auto some_rows = [&](std::size_t count) {
      std::vector<Row> made;
      while (made.size() < count) {
        const std::string words = fmt::format("word{} {:x}", dice() % 50, dice());
        made.push_back(row(dice() % 4000, dice() % 100, dice() % 2 ? "a" : "b", words.c_str()));
      }
      return made;
    };
    TableDefinition definition = seed % 3 == 2 ? log_table() : keyed_table();
    definition.shards = 1 + seed % 2;
    if (seed >= 3) {
      definition.order = {{kCount, true}};
      definition.partitioning = {Partitioning::Unit::kValue, kTag};
      definition.indexes = {{"by_id", {{kId}}, {kTag}}};
    }
    database_->create_table(definition);
    definition.name = "plain";
    database_->create_table(definition);
    const auto put_in_both = [&](const std::vector<Row>& added) {
      put(added);
      put(added, "plain");
    };
    for (std::uint32_t round = 0; round < 2; ++round) {
      put_in_both(some_rows(500));
      const std::string name = fmt::format("b{}-{}", seed, round);
      for (std::uint32_t part = 0; part < 2; ++part) {
        const std::vector batches = {some_rows(1200), some_rows(300)};
        build(definition, {name, part}, batches);
        put(batches[0], "plain");
        put(batches[1], "plain");
      }
      attach(name);
      crash();
      put_in_both(some_rows(300));
      table()->optimize();
      put_in_both(some_rows(300));
    }
    table("plain")->commit();
    EXPECT_EQ(committed_rows(), rows("plain"));
    database_->drop_table("t");
    database_->drop_table("plain");
  }
}

TEST_F(Attach, JoinsTheTextFilesOfAMergedSegment) {
  std::mt19937_64 dice(1);
  std::vector<std::vector<Row>> batches(2);
  std::vector<std::string> wanted;
  for (std::int64_t id = 0; id < 2000; ++id) {
    std::string noise(500, ' ');
    std::ranges::generate(noise, [&] { return static_cast<char>('A' + dice() % 58); });
    batches[id / 1000].push_back(row(id, 0, "a", noise.c_str()));
    wanted.push_back(fakes::to_text(batches[id / 1000].back()));
  }
  std::ranges::sort(wanted);
  build(log_table(), {"b"}, batches);
  ASSERT_THAT(stored(".text"), SizeIs(2));
  database_->create_table(log_table());
  attach();
  EXPECT_EQ(rows(), wanted);
  EXPECT_THAT(local_files(), SizeIs(2));
}

TEST_F(Attach, IsWholeOrNothingWhereverTheDiskFails) {
  build(keyed_table(), {"b", 0}, {{row(1, 10), row(2, 20)}});
  build(keyed_table(), {"b", 1}, {{row(3, 30, "a", "words")}});
  const std::vector<std::string> without = {"1|2|NULL|NULL", "2|1|NULL|NULL"};
  const std::vector<std::string> with = {"1|11|NULL|NULL", "2|21|NULL|NULL", "3|30|a|words"};
  int failures = 0;
  for (int step = 0; step == failures; ++step) {
    SCOPED_TRACE(step);
    database_->create_table(keyed_table());
    put({row(1, 1)});
    std::atomic<int> left = step / 2;
    disk_.intercept([&](Disk::Operation operation, const std::string&) {
      const bool fails = operation == Disk::Operation::kSync && left-- <= 0;
      return fails ? Disk::Verdict::kFail : Disk::Verdict::kProceed;
    });
    const bool has_succeeded = refusal() == "no failure";
    failures += left < 0 ? 1 : 0;
    const bool crashes = step % 2 == 0;
    if (crashes) {
      database_.reset();
    }
    disk_.intercept(nullptr);
    if (crashes) {
      crash();
    }
    table()->write(increments({{1, 1}, {2, 1}}));
    const std::vector<std::string> found = committed_rows();
    EXPECT_TRUE(found == with || !has_succeeded);
    EXPECT_TRUE(found == without || has_succeeded || (crashes && found == with));
    crash();
    EXPECT_EQ(rows(), found);
    database_->drop_table("t");
  }
  EXPECT_GT(failures, 10);
}

TEST_F(Attach, LosesNoIncrementThatComesMeanwhile) {
  build(keyed_table(), {"b"}, {{row(1, 1'000'000)}});
  database_->create_table(keyed_table());
  std::atomic<bool> is_done = false;
  std::atomic<std::int64_t> written = 0;
  std::thread writer([&] {
    for (; !is_done; ++written) {
      table()->write(increments({{1, 1}, {2, 1}}));
    }
  });
  const std::int64_t before = written;
  attach();
  const std::int64_t after = written + 1;
  is_done = true;
  writer.join();
  table()->write(increments({{1, 0}, {2, 0}}));
  table()->commit();
  const std::vector<Row> found = fakes::rows_of(*table()->snapshot());
  ASSERT_THAT(found, SizeIs(2));
  EXPECT_LE(found[0][kCount].slot(), 1'000'000 + written - before);
  EXPECT_GE(found[0][kCount].slot(), 1'000'000 + written - after);
  EXPECT_EQ(found[1][kCount].slot(), written);
}

TEST_F(Attach, RefusesToDoubleRowsWithNoKeyOnAnyMachine) {
  build(log_table(), {"b"}, {{row(1)}});
  database_->create_table(log_table());
  attach();
  offload();
  lose_machine();
  EXPECT_THAT(refusal(), StartsWith("already_exists: the build 'b' is attached to t already"));
  build(log_table(), {"b"}, {{row(2)}});
  attach();
  EXPECT_THAT(rows(), SizeIs(2));
}

TEST_F(Attach, APartIsItsLastFinishedAttempt) {
  database_->create_table(keyed_table());
  build(keyed_table(), {"b"}, {{row(1)}});
  PartWriter slow(*store_, {"b"}, keyed_table());
  build(keyed_table(), {"b"}, {{row(2)}});
  finish(slow, keyed_table(), {{row(3)}});
  EXPECT_THAT(stored(), SizeIs(3));
  break_storage([](auto, const std::string& path) { return path.find("4.part") != path.npos; });
  EXPECT_THAT(failure_of([&] { build(keyed_table(), {"b"}, {{row(4)}}); }),
              StartsWith("unavailable"));
  mend_storage();
  attach();
  EXPECT_THAT(rows(), ElementsAre("2|NULL|NULL|NULL"));
}

TEST_F(Attach, RefusesAnIncompleteBuildByName) {
  database_->create_table(log_table());
  const auto build_part = [&](const PartPlace& place) { build(log_table(), place, {{row(1)}}); };
  build_part({"b", 1});
  EXPECT_THAT(refusal(), HasSubstr("the build 'b' is incomplete: its part 0 is missing"));
  build_part({"b", 0});
  const PartWriter unfinished(*store_, {"b", 2}, log_table());
  EXPECT_THAT(refusal(), HasSubstr("'b' is incomplete: its part 2 has failed"));
  build_part({"b", 0, 2, "again"});
  EXPECT_THAT(refusal(), HasSubstr("'b' is incomplete: its parts 0 and 1 differ"));
  build_part({"monday", 0, 2});
  EXPECT_THAT(refusal("monday"), HasSubstr("'monday' is incomplete: its part 1 is missing"));
  EXPECT_THAT(refusal("mondy"), HasSubstr("no build 'mondy' in file:///storage; did you mean"));
  EXPECT_THAT(refusal("../tables"), HasSubstr("a build's name is"));
  EXPECT_THAT(rows(), IsEmpty());
  build_part({"b", 1, 2, "again"});
  attach();
  EXPECT_THAT(rows(), SizeIs(2));
}

TEST_F(Attach, RefusesAnotherSchemaAndSaysHowItDiffers) {
  build(log_table("other"), {"b"}, {{row(1)}});
  const auto refusal_by = [&](const std::function<void(TableDefinition&, Schema&)>& change) {
    TableDefinition definition = log_table();
    const auto schema = std::make_shared<Schema>(*definition.schema);
    change(definition, *schema);
    definition.schema = schema;
    database_->drop_table("t");
    database_->create_table(definition);
    return refusal();
  };
  EXPECT_THAT(refusal_by([](auto&, Schema& schema) { schema.widen(kCount); }),
              HasSubstr("the build 'b' was made for another schema than that of t: in its part 0, "
                        "column 2 is count BIGINT, where the table's is count DOUBLE"));
  EXPECT_THAT(
      refusal_by([](auto&, Schema& schema) { schema.add({.name = "x", .declared = true}); }),
      HasSubstr("column 5 is missing, where the table's is x VARCHAR"));
  EXPECT_THAT(refusal_by([](auto&, Schema& schema) { schema.primary_key = {kId}; }),
              HasSubstr("PRIMARY KEY differs"));
  EXPECT_THAT(refusal_by([](auto& table, auto&) { table.shards = 2; }), HasSubstr("shards is 1"));
  EXPECT_THAT(refusal_by([](auto& table, auto&) { table.order = {{kId}}; }), HasSubstr("ORDER BY"));
  EXPECT_THAT(refusal_by([](auto& table, auto&) { table.query = "SELECT 1"; }),
              HasSubstr("t is made by a query"));
  EXPECT_EQ(refusal_by([](auto&, Schema& schema) { schema.add({.name = "inferred"}); }),
            "no failure");
  build(log_table(), {"huge"}, {{row(1, (1LL << 53) + 1)}});
  EXPECT_THAT(refusal("huge"), HasSubstr("integers in count that a DOUBLE would change"));
}

TEST_F(Attach, ADamagedBuildLeavesNothingBehind) {
  build(keyed_table(), {"b", 0}, {{row(1, 1, "a", "words")}});
  build(keyed_table(), {"b", 1}, {{row(2, 1, "a", "words")}});
  database_->create_table(keyed_table());
  storage_disk_.flip_bit(stored(".text").back(), 3);
  EXPECT_THAT(refusal(), HasSubstr(".text is damaged"));
  storage_disk_.flip_bit(stored(".part").back(), 3);
  EXPECT_THAT(refusal(), HasSubstr(".part is damaged"));
  EXPECT_THAT(rows(), IsEmpty());
  EXPECT_THAT(local_files(), IsEmpty());
}

TEST_F(Attach, KeepsTiersUnlessTheyOverlap) {
  TableDefinition tiered = keyed_table();
  tiered.tiering = {{kCount, true}, 2};
  const auto build_tiers = [&](std::int64_t first_id, std::int64_t best) {
    build(tiered, {.build = "b", .number = 0, .tier = 1}, {{row(first_id, best)}});
    build(tiered, {.build = "b", .number = 1, .tier = 2}, {{row(first_id + 1, best - 1)}});
    attach();
    return tiers();
  };
  database_->create_table(tiered);
  EXPECT_THAT(build_tiers(1, 10), ElementsAre(1, 2));
  EXPECT_THAT(build_tiers(1, 50), ElementsAre(1, 2));
  EXPECT_THAT(build_tiers(3, 90), ElementsAre(1, 2, 0, 0));
  const PartPlace beyond{.build = "b", .tier = 3};
  EXPECT_THAT(failure_of([&] { build(tiered, beyond, {}); }), HasSubstr("no tier 3"));
}

}  // namespace
}  // namespace hermod::table
