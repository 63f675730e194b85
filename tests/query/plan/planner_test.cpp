#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "query/plan/tables.h"

namespace hermod::query::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Planner : public testing::Test {
 protected:
  Planner() {
    TableBuilder logs("logs", {{"id", Type::kBigint},
                               {"service", Type::kVarchar},
                               {"http.status", Type::kBigint},
                               {"Size", Type::kBigint},
                               {"size", Type::kBigint}});
    logs.add_segment(6, [](std::size_t id) {
      return Row{number(id), Value::string(id % 3 == 0 ? "cart" : "pay"),
                 number(200 + id % 2 * 300), number(1), number(2)};
    });
    tables.add(logs);
    TableBuilder teams("teams", {{"SERVICE", Type::kVarchar}, {"owner", Type::kVarchar}});
    teams.add_segment(1, [](std::size_t) {
      return Row{Value::string("pay"), Value::string("ann")};
    });
    tables.add(teams);
    tables.add_view("doubled", "SELECT id * 2 AS twice, upper(service) AS name FROM logs");
  }

  Lines rows(const std::string& query) {
    const Lines fast = tables.run(query).rows;
    EXPECT_EQ(fast, tables.run_plain(query).rows) << query;
    return fast;
  }

  /// The operators of the plan, from the top.
  Lines steps(const std::string& query) {
    Lines names;
    for (const absl::string_view line : absl::StrSplit(tables.run(query).plan, '\n')) {
      const std::size_t first = line.find_first_not_of(' ');
      names.push_back(std::string(line.substr(first, line.find_first_of(": ", first) - first)));
    }
    return names;
  }

  /// The error's message, and its position as a `^` within the query.
  void expect_error(std::string marked_query, const std::string& message) {
    const std::size_t position = marked_query.find('^');
    const Error error = tables.error_of(marked_query.erase(position, 1));
    EXPECT_THAT(error.what(), HasSubstr(message)) << marked_query;
    EXPECT_EQ(error.position(), position) << marked_query;
  }

  Tables tables;
};

TEST_F(Planner, PutsOrdersAndGroupsOnTheScanThroughViews) {
  EXPECT_THAT(steps("SELECT name FROM doubled WHERE twice > 2 ORDER BY twice DESC LIMIT 2"),
              ElementsAre("project", "order", "scan"));
  EXPECT_THAT(steps("SELECT name, count(*) FROM (SELECT * FROM doubled ORDER BY 1) GROUP BY 1 "
                    "HAVING name <> 'X'"),
              ElementsAre("aggregate", "scan"));
  EXPECT_THAT(steps("SELECT * FROM (SELECT id FROM logs ORDER BY id LIMIT 4) LIMIT 1, 9"),
              ElementsAre("order", "scan"));
  EXPECT_THAT(rows("SELECT * FROM (SELECT id FROM logs ORDER BY id LIMIT 1, 3) LIMIT 1, 9"),
              ElementsAre("2", "3"));
}

TEST_F(Planner, ReadsOnlyTheColumnsInUse) {
  EXPECT_THAT(tables.run("SELECT name FROM doubled").plan, HasSubstr("scan: logs (service)"));
  EXPECT_THAT(tables.run("SELECT count(*) FROM logs WHERE id > 1").plan,
              HasSubstr("scan: logs ()"));
}

TEST_F(Planner, PushesFiltersIntoEachTableOfAUnion) {
  const std::string query =
      "SELECT service, owner FROM logs, teams WHERE service = 'pay' AND id IS NULL";
  EXPECT_THAT(rows(query), ElementsAre("'pay' 'ann'"));
  EXPECT_THAT(steps(query), testing::Not(testing::Contains("filter")));
}

TEST_F(Planner, AUnionOfUnlikeTypesIsText) {
  EXPECT_THAT(rows("SELECT id FROM logs WHERE id = 1 UNION ALL SELECT owner FROM teams ORDER BY 1"),
              ElementsAre("'1'", "'ann'"));
}

TEST_F(Planner, ResolvesDottedNamesAndCase) {
  EXPECT_THAT(rows("SELECT http.status, LOGS.Http.Status, Size, size, ID FROM logs WHERE id = 1"),
              ElementsAre("500 500 1 2 1"));
  EXPECT_THAT(tables.run("SELECT ID, logs.http.status, http.*, id + 1 AS n FROM logs").names,
              ElementsAre("id", "http.status", "http.status", "n"));
  EXPECT_THAT(tables.run("SELECT * EXCLUDE (id) FROM teams JOIN logs USING (service)").names,
              ElementsAre("SERVICE", "owner", "http.status", "Size", "size"));
}

TEST_F(Planner, AliasesYieldToColumnsExceptInOrderBy) {
  EXPECT_THAT(rows("SELECT -id AS id FROM logs WHERE id > 3 ORDER BY id"), ElementsAre("-5", "-4"));
  EXPECT_THAT(rows("SELECT id + 1 AS a, a * 2 FROM logs WHERE a = 3"), ElementsAre("3 6"));
  EXPECT_THAT(rows("SELECT id % 2 AS odd, sum(id) AS id FROM logs GROUP BY odd HAVING id > 6"),
              ElementsAre("1 9"));
}

TEST_F(Planner, FindsGroupKeysWithinExpressions) {
  EXPECT_THAT(rows("SELECT NOT (id > 1), (ID > 1) OR false, count(*) FROM logs GROUP BY id > 1 "
                   "ORDER BY 3"),
              ElementsAre("true false 2", "false true 4"));
  EXPECT_THAT(rows("SELECT 'x', count(*) FROM logs WHERE id < 0 GROUP BY 1"), ElementsAre());
  EXPECT_THAT(rows("SELECT 1 FROM (SELECT count(*) FROM logs WHERE id < 0)"), ElementsAre("1"));
}

TEST_F(Planner, NamesMistakesWithTheirPositions) {
  expect_error("SELECT ^servcie FROM logs", R"(did you mean "service")");
  expect_error("SELECT ^SIZE FROM logs", "spell it exactly");
  expect_error("SELECT ^id FROM logs a JOIN logs b ON a.id = b.id", "name the table");
  expect_error("SELECT 1 FROM logs JOIN ^logs ON true", "alias");
  expect_error("SELECT 1 FROM logs, teams WHERE ^logs.service = teams.service", "JOIN");
  expect_error("SELECT 1 FROM logs, teams WHERE owner ^= CAST(id AS VARCHAR)", "JOIN");
  expect_error("SELECT ^id, count(*) FROM logs", "GROUP BY");
  expect_error("SELECT sum(^nope) AS nope FROM logs", "no column");
  expect_error("SELECT id FROM logs ORDER BY ^2", "1 to 1");
  expect_error("SELECT DISTINCT service FROM logs ORDER BY ^id", "DISTINCT");
  expect_error("SELECT id FROM logs LIMIT ^-1", "not negative");
  expect_error("SELECT 1 UNION ALL ^SELECT 1, 2", "as many columns");
  expect_error("SELECT ^*", "no column");
  expect_error("SELECT 1 FROM logs WHERE EXISTS (SELECT 1 FROM teams WHERE ^logs.id = 1)", "JOIN");
  tables.add_view("broken", "SELECT id, id, id, id, id, id, gone FROM logs");
  expect_error("SELECT * FROM ^broken", R"(in view "broken")");
}

TEST_F(Planner, RefusesShortStatementsThatStandForHugeOnes) {
  tables.add_view("loop", "SELECT * FROM loop");
  EXPECT_EQ(tables.error_of("SELECT * FROM loop").code(), ErrorCode::kLimitExceeded);

  std::string unions = "WITH q0 AS (SELECT id FROM logs)";
  std::string aliases = "SELECT id AS a0";
  for (int level = 1; level <= 60; ++level) {
    unions += fmt::format(", q{} AS (SELECT id FROM q{}, q{})", level, level - 1, level - 1);
    aliases += fmt::format(", a{0} + a{0} AS a{1}", level - 1, level);
  }
  EXPECT_EQ(tables.error_of(unions + " SELECT * FROM q60").code(), ErrorCode::kLimitExceeded);
  EXPECT_EQ(tables.error_of(aliases + " FROM logs").code(), ErrorCode::kLimitExceeded);
}

TEST_F(Planner, RefusesWhatWouldOverflowTheStack) {
  std::string sum;
  std::string randoms = "SELECT random()";
  for (int term = 0; term < 400; ++term) {
    sum += " + 1";
    randoms += ", random()";
  }
  std::string chain = "WITH c0 AS (SELECT 1)";
  for (int level = 1; level <= 100; ++level) {
    chain += fmt::format(", c{} AS (SELECT (FROM c{}){})", level, level - 1, sum);
  }
  EXPECT_EQ(tables.error_of(chain + " FROM c100").code(), ErrorCode::kLimitExceeded);
  EXPECT_EQ(tables.error_of(randoms).code(), ErrorCode::kLimitExceeded);
}

TEST_F(Planner, NestedSelectListsDoNotMultiply) {
  std::string query = "WITH q0 AS (SELECT id AS n FROM logs)";
  for (int level = 1; level <= 60; ++level) {
    query += fmt::format(", q{} AS (SELECT n + n AS n FROM q{})", level, level - 1);
  }
  EXPECT_THAT(rows(query + " SELECT n FROM q60 WHERE n > 0 ORDER BY n LIMIT 1"),
              ElementsAre(std::to_string(1LL << 60)));
}

}  // namespace
}  // namespace hermod::query::test
