// Tiers and covering indexes against the plain plan, while rows change.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "sql/test_server.h"

namespace hermod::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Arranged : public testing::Test {
 protected:
  std::string maybe(const std::string& value) { return dice_() % 10 == 0 ? "null" : value; }

  /// Replaces or adds rows whose ids are below 20,000. The codes are nearly unique.
  void write_rows(int count) {
    std::string body;
    for (int row = 0; row < count; ++row) {
      body += fmt::format(R"({{"id":{},"score":{},"shop":{},"code":{},"title":"w{} w{}"}})",
                          dice_() % 20'000, maybe(fmt::format("{}.5", dice_() % 3000)),
                          maybe(fmt::format("\"s{}\"", dice_() % 30)),
                          maybe(fmt::format("\"{:x}\"", dice_())), dice_() % 5, dice_() % 400);
      body += '\n';
    }
    ASSERT_EQ(server_.write("t", body).accepted, count);
  }

  std::string plan_of(const std::string& query) {
    return fmt::to_string(fmt::join(server_.run("EXPLAIN " + query).rows, "\n"));
  }

  void expect_plain_answer(const std::string& query) {
    EXPECT_TRUE(server_.run(query).rows == server_.run(query, {.plain_plan = true}).rows) << query;
  }

  void change_rows_and_enter(Phase phase) {
    write_rows(700);
    server_.run(fmt::format("DELETE FROM t WHERE id % 97 = {}", dice_() % 97));
    server_.enter(phase);
  }

  std::mt19937_64 dice_{5};
  TestServer server_;
};

constexpr std::string_view kCreate =
    "CREATE TABLE t (id BIGINT PRIMARY KEY, score DOUBLE, shop VARCHAR, code VARCHAR, title TEXT)";

TEST_F(Arranged, IndexesFollowEveryChange) {
  server_.run(fmt::format("{} WITH (shards = 2)", kCreate));
  write_rows(15'000);
  server_.run("CREATE INDEX by_score ON t (score DESC, id) INCLUDE (shop, code)");
  server_.run("CREATE INDEX by_shop ON t (shop) INCLUDE (id)");
  server_.run("CREATE INDEX by_code ON t (code, id)");
  const std::vector<std::pair<std::string, std::string>> queries = {
      {"SELECT id, shop, code FROM t ORDER BY score DESC, id", "index-order"},
      {"SELECT code FROM t WHERE shop = 's3' ORDER BY score DESC, id OFFSET 200", "index-order"},
      {"SELECT score FROM t ORDER BY score NULLS FIRST", "index-order"},
      {"SELECT id FROM t ORDER BY code, id", "index-order"},
      {"SELECT id FROM t ORDER BY shop, id",
       "ordered-prefix by shop, id, through the index by_shop"},
      {"SELECT code FROM t WHERE score < 900 ORDER BY score DESC, id LIMIT 9",
       "the index by_score"},
  };
  for (const Phase phase : kPhases) {
    SCOPED_TRACE(name_of(phase));
    change_rows_and_enter(phase);
    for (const auto& [query, plan] : queries) {
      EXPECT_THAT(plan_of(query), HasSubstr(plan));
      expect_plain_answer(query);
    }
  }
  EXPECT_THAT(plan_of("SELECT title FROM t ORDER BY score DESC"), Not(HasSubstr("index")));
  server_.run("DROP INDEX by_shop");
  EXPECT_THAT(plan_of("SELECT id FROM t ORDER BY shop"), Not(HasSubstr("index")));
}

TEST_F(Arranged, TiersStopASearchEarlyAndKeepItExact) {
  server_.run(
      fmt::format("{} TIER BY score DESC INTO 6 CLUSTER BY shop WITH (shards = 2)", kCreate));
  write_rows(15'000);
  const auto search = [](std::string_view word) {
    return fmt::format("SELECT * FROM t WHERE match(title, '{}') ORDER BY score DESC, id LIMIT 20",
                       word);
  };
  for (const Phase phase : kPhases) {
    SCOPED_TRACE(name_of(phase));
    server_.run("REBUILD TABLE t");
    EXPECT_EQ(server_.run(search("w1")).stats.segments_read, 2);
    EXPECT_EQ(server_.run("SELECT min(score) > 2300 FROM (SELECT score FROM t LIMIT 1500)").rows,
              std::vector<std::string>{"true"});
    change_rows_and_enter(phase);
    for (const std::string_view word : {"w1", "w77", "w399", "absent"}) {
      expect_plain_answer(search(word));
    }
  }
}

}  // namespace
}  // namespace hermod::test
