#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

#include "base/time.h"
#include "query/plan/tables.h"
#include "query/scan/scan_operator.h"
#include "query/scan/scan_request.h"
#include "sql/parser.h"

namespace hermod::query::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::size_t kSegmentRows = 3000;

/// A segment for each of three days, with rising ids. Row 7 of the second is deleted.
TableBuilder three_days() {
  TableBuilder table("t",
                     {{"id", Type::kBigint}, {"ts", Type::kTimestamp}, {"day", Type::kVarchar}});
  table.partition_by_value(2);
  for (std::size_t day = 0; day < 3; ++day) {
    const Value name = Value::string("day" + std::to_string(day));
    table::SegmentEntry& entry = table.add_segment(kSegmentRows, [&](std::size_t row) {
      return Row{number(day * kSegmentRows + row),
                 Value::timestamp(static_cast<Timestamp>(day * kOneDay + row * kOneSecond)), name};
    });
    entry.partition = name;
    if (day == 1) {
      index::RowSet deleted;
      deleted.insert(7);
      entry.deleted = std::make_shared<index::RowSet>(deleted);
    }
  }
  return table;
}

class Scan : public testing::Test {
 protected:
  Scan() { tables.add(three_days()); }

  Tables tables;
};

TEST_F(Scan, PrunesSegmentsBeforeReading) {
  for (const std::string condition :
       {"id BETWEEN 4000 AND 4001", "id IN (3001, 5999)", "day = 'day1'", "upper(day) = 'DAY1'",
        "date_trunc('day', ts) = '1970-01-02'", "id = 3500 OR id = 5000"}) {
    const Answer answer = tables.run("SELECT id FROM t WHERE " + condition);
    EXPECT_THAT(answer.plan, HasSubstr("1 of 3 segments")) << condition;
    EXPECT_EQ(answer.segments_read, 1) << condition;
  }
}

TEST_F(Scan, CountsOnlyTheBlocksExamined) {
  EXPECT_EQ(tables.run("SELECT id FROM t WHERE id = 4500").rows_scanned, 1024);
  EXPECT_EQ(tables.run_plain("SELECT id FROM t WHERE id = 4500").rows_scanned, 3 * kSegmentRows);
  EXPECT_EQ(tables.run("SELECT (SELECT id FROM t WHERE id = 4500)").rows_scanned, 1024);
}

TEST_F(Scan, ALimitStopsEarlyInTheNewestSegment) {
  const Answer answer = tables.run("SELECT id FROM t LIMIT 2 OFFSET 1");
  EXPECT_THAT(answer.rows, ElementsAre("6001", "6002"));
  EXPECT_EQ(answer.rows_scanned, 1024);
  EXPECT_EQ(tables.run("SELECT id FROM t LIMIT 0").rows_scanned, 0);
  EXPECT_EQ(tables.run("SELECT id FROM t WHERE id % 100 = 0 LIMIT 50").rows.size(), 50);
  EXPECT_EQ(tables.run("SELECT id FROM t LIMIT 20000").rows.size(), 3 * kSegmentRows - 1);
}

TEST_F(Scan, ALimitServesTheBestTierFirst) {
  TableBuilder table("tiered", {{"tier", Type::kBigint}});
  for (const std::uint32_t tier : {2, 1, 3}) {
    table.add_segment(1, [&](std::size_t) { return Row{number(tier)}; }).tier = tier;
  }
  tables.add(table);
  EXPECT_THAT(tables.run("SELECT tier FROM tiered LIMIT 2").rows, ElementsAre("1", "2"));
}

TEST_F(Scan, AConditionThatCanFailStaysBehindItsGuard) {
  TableBuilder table("mixed", {{"text", Type::kVarchar}});
  table.add_segment(100, [](std::size_t row) { return Row{Value::string(row == 3 ? "12" : "x")}; });
  tables.add(table);
  EXPECT_THAT(tables
                  .run("SELECT n FROM (SELECT CAST(text AS BIGINT) AS n FROM mixed "
                       "WHERE regexp_matches(text, '^[0-9]+$')) WHERE n > 5")
                  .rows,
              ElementsAre("12"));
}

TEST_F(Scan, FetchesRowsInAnyOrder) {
  QueryContext context;
  ScanOperator scan({.snapshot = three_days().finish(), .columns = {2, 0}, .output_count = 2});
  const std::vector<RowRef> rows{{2, 5}, {0, 2999}, {2, 5}, {1, 0}};
  const Batch batch = scan.open(context).fetch(rows);
  ASSERT_EQ(batch.row_count, rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    EXPECT_EQ(batch.columns[0].string_at(row), "day" + std::to_string(rows[row].segment));
    EXPECT_EQ(batch.columns[1].slot_at(row), rows[row].segment * kSegmentRows + rows[row].row);
  }
}

TEST_F(Scan, FindsTheLiveRowsToDelete) {
  QueryContext context;
  const std::vector<index::RowSet> sets = matching_rows(
      {"t"}, {three_days().finish()},
      sql::parse_expression("t.id BETWEEN 3006 AND 3008 OR id = 8999"), {tables, context});
  std::vector<RowRef> found;
  for (SegmentIndex segment = 0; segment < sets.size(); ++segment) {
    sets[segment].for_each([&](index::RowNumber row) { found.push_back({segment, row}); });
  }
  EXPECT_THAT(found, ElementsAre(RowRef{1, 6}, RowRef{1, 8}, RowRef{2, 2999}));
}

TEST_F(Scan, StopsAtATimeOutOrWhenTheClientHasGone) {
  const std::string endless =
      "SELECT count(*) FROM t a JOIN t b ON a.day <> b.day JOIN t c ON c.id > a.id + b.id";
  QuerySettings hurried = tables.settings();
  hurried.timeout = std::chrono::milliseconds(20);
  EXPECT_EQ(tables.error_of(endless, hurried).code(), ErrorCode::kTimeout);

  QuerySettings abandoned = tables.settings();
  abandoned.is_abandoned = [] { return true; };
  EXPECT_EQ(tables.error_of(endless, abandoned).code(), ErrorCode::kCancelled);
}

TEST(Tasks, EachRunsOnceEvenIfTheHelpersAreDismissed) {
  ThreadPool pool(3);
  QueryContext context({.workers = Workers(pool)});
  std::vector<std::atomic<int>> runs(200);
  context.for_each_task(runs.size(), [&](std::size_t task, std::size_t /*worker*/) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    ++runs[task];
    if (task == 100) {
      context.dismiss_helpers();
    }
  });
  EXPECT_TRUE(std::all_of(runs.begin(), runs.end(), [](const auto& count) { return count == 1; }));
}

}  // namespace
}  // namespace hermod::query::test
