#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "query/plan/tables.h"
#include "sql/printer.h"

namespace hermod::query::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Rows of (id, k, s), where s spells k. Of the last `common` rows, all have k = 0.
std::vector<Row> draw_rows(std::size_t count, std::size_t common, std::mt19937& dice) {
  std::vector<Row> rows;
  for (std::size_t id = 0; id < count; ++id) {
    const std::size_t key = id + common >= count ? 0 : 1 + dice() % 6000;
    rows.push_back(key % 10 == 9
                       ? Row{number(id), Value(), Value()}
                       : Row{number(id), number(key), Value::string(fmt::format("k{}", key))});
  }
  return rows;
}

class Joins : public testing::Test {
 protected:
  Joins() {
    add("l", left);
    add("r", right);
  }

  void add(const std::string& name, const std::vector<Row>& rows) {
    TableBuilder table(name, {{"id", Type::kBigint}, {"k", Type::kBigint}, {"s", Type::kVarchar}});
    table.add_segment(rows.size() / 2, [&](std::size_t row) { return rows[2 * row]; });
    table.add_segment(rows.size() / 2, [&](std::size_t row) { return rows[2 * row + 1]; });
    tables.add(table);
  }

  /// l.id and r.id where the keys are equal and the ids' sum is no multiple of 3.
  Lines model(std::string_view kind) const {
    std::multimap<std::int64_t, std::int64_t> ids_by_key;
    for (const Row& row : right) {
      if (!row[1].is_null()) {
        ids_by_key.emplace(row[1].slot(), row[0].slot());
      }
    }
    Lines lines;
    std::set<std::int64_t> partners;
    for (const Row& row : left) {
      const std::size_t before = lines.size();
      const auto [first, last] = ids_by_key.equal_range(row[1].is_null() ? -1 : row[1].slot());
      for (auto partner = first; partner != last; ++partner) {
        if ((row[0].slot() + partner->second) % 3 != 0) {
          lines.push_back(fmt::format("{} {}", row[0].slot(), partner->second));
          partners.insert(partner->second);
        }
      }
      if ((kind == "LEFT" || kind == "FULL") && lines.size() == before) {
        lines.push_back(fmt::format("{} NULL", row[0].slot()));
      }
    }
    for (const Row& row : right) {
      if ((kind == "RIGHT" || kind == "FULL") && !partners.contains(row[0].slot())) {
        lines.push_back(fmt::format("NULL {}", row[0].slot()));
      }
    }
    std::sort(lines.begin(), lines.end());
    return lines;
  }

  void expect_model(const QuerySettings& settings, const testing::Matcher<std::string>& plan) {
    for (const char* kind : {"INNER", "LEFT", "RIGHT", "FULL"}) {
      const Lines expected = model(kind);
      for (const std::string keys : {"l.k = r.k", "r.s = l.s AND l.k = r.k", "l.k = r.k / 1"}) {
        const std::string query = fmt::format(
            "SELECT l.id, r.id FROM l {} JOIN r ON {} AND (l.id + r.id) % 3 <> 0", kind, keys);
        const Answer answer = tables.run(query, settings);
        EXPECT_TRUE(answer.sorted() == expected) << query;
        EXPECT_THAT(answer.plan, plan);
      }
    }
  }

  QuerySettings cramped() {
    QuerySettings settings = tables.settings();
    settings.memory_limit = 300'000;
    return settings;
  }

  std::mt19937 dice{7};
  const std::vector<Row> left = draw_rows(9000, 2, dice);
  // The smaller side, and so the one that is held.
  // The common key alone is more than fits in a cramped budget.
  const std::vector<Row> right = draw_rows(8000, 4000, dice);
  Tables tables;
};

TEST_F(Joins, InMemory) {
  expect_model(tables.settings(), testing::Not(HasSubstr("spilled")));
}

TEST_F(Joins, SpillWhenOverBudget) {
  QuerySettings settings = cramped();
  settings.spill_directory = testing::TempDir();
  expect_model(settings, HasSubstr("spilled"));
  EXPECT_EQ(tables.run("SELECT * FROM l LEFT JOIN r USING (k) LIMIT 5", settings).rows.size(), 5);
}

TEST_F(Joins, SpillLongRowsOfOneKeyInSmallBlocks) {
  QuerySettings settings = cramped();
  settings.spill_directory = testing::TempDir();
  EXPECT_THAT(
      tables
          .run("SELECT count(*), sum(length(text)) FROM range(3000) a (k) JOIN (SELECT x * 0 "
               "AS k, repeat('x', 4000 + x % 2) AS text FROM range(1000) t (x) ORDER BY x "
               "LIMIT 1000) b USING (k)",
               settings)
          .rows,
      ElementsAre("1000 4000500"));
}

TEST_F(Joins, NameCauseAndCureWithNowhereToSpill) {
  const Error error = tables.error_of("SELECT * FROM l LEFT JOIN r USING (k)", cramped());
  EXPECT_EQ(error.code(), ErrorCode::kMemoryLimit);
  EXPECT_THAT(error.what(), testing::AllOf(HasSubstr("JOIN"), HasSubstr("memory option")));
}

TEST_F(Joins, AnIntegerMeetsOnlyTheDoubleThatEqualsIt) {
  EXPECT_THAT(tables
                  .run("SELECT n FROM (VALUES (9007199254740992), (9007199254740993)) a (n) "
                       "JOIN (VALUES (9007199254740992.0), (0.5)) b (d) ON n = d")
                  .rows,
              ElementsAre("9007199254740992"));
}

TEST_F(Joins, ComputedColumnsOfAMissingPartnerAreNull) {
  EXPECT_THAT(tables
                  .run("SELECT l.id, one, filled FROM l LEFT JOIN (SELECT id, 1 AS one, "
                       "coalesce(k * 0, 0) AS filled FROM r WHERE id = 1) p ON l.id = p.id "
                       "WHERE l.id < 2 ORDER BY 1")
                  .rows,
              ElementsAre("0 NULL NULL", "1 1 0"));
}

TEST_F(Joins, OnKeepsLeftRowsThatWhereWouldDrop) {
  const std::string join = "SELECT l.id, r.id FROM l LEFT JOIN r ON l.id = r.id ";
  EXPECT_THAT(tables.run(join + "AND l.id = 1 WHERE l.id < 2").sorted(),
              ElementsAre("0 NULL", "1 1"));
  EXPECT_THAT(tables.run(join + "WHERE l.id < 2 AND r.id = 1").rows, ElementsAre("1 1"));
  EXPECT_THAT(tables.run(join + "AND false WHERE l.id = 0").rows, ElementsAre("0 NULL"));
}

}  // namespace
}  // namespace hermod::query::test
