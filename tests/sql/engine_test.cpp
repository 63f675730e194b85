// What a file of cases cannot say: options, running statements, and input that is generated.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <ctime>
#include <functional>

#include "ingest/embedded_kafka.h"
#include "sql/test_server.h"

namespace hermod::test {
namespace {

using query::Access;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// `pattern` for each number below `count`, which it may use as {0}.
std::string numbered(std::string_view pattern, std::size_t count) {
  std::string text;
  for (std::size_t number = 0; number < count; ++number) {
    text += fmt::format(fmt::runtime(pattern), number);
  }
  return text;
}

/// Acts while a statement is running: when it gives its columns.
class InterruptingSink final : public query::ResultSink {
 public:
  explicit InterruptingSink(std::function<void()> act) : act_(std::move(act)) {}
  void begin(std::span<const query::ResultColumn> /*columns*/) override { act_(); }
  void add(const Batch& /*rows*/) override {}

 private:
  std::function<void()> act_;
};

class Engine : public testing::Test {
 protected:
  void fill(std::size_t rows) { server.write("t", numbered("{{\"n\": {0}}}\n", rows)); }

  void expect_in_every_phase(std::string_view query, const std::vector<std::string>& rows) {
    for (const Phase phase : kPhases) {
      server.enter(phase);
      EXPECT_EQ(server.run(query).rows, rows) << name_of(phase);
    }
  }

  ErrorCode failure_when(std::string_view query, std::function<void()> act) {
    InterruptingSink sink(std::move(act));
    try {
      server.engine().execute(query, {}, sink);
    } catch (const Error& error) {
      return error.code();
    }
    return ErrorCode::kIo;
  }

  TestServer server;
};

TEST_F(Engine, AStatementNeedsItsAccess) {
  fill(1);
  for (const char* reading : {"SELECT 1", "EXPLAIN SELECT 1", "SHOW TABLES", "DESCRIBE t"}) {
    EXPECT_THAT(server.run(reading, {.access = Access::kRead}).rows, Not(IsEmpty()));
  }
  for (const char* writing : {"INSERT INTO t (n) VALUES (1)", "DELETE FROM t", "FLUSH TABLE t"}) {
    EXPECT_EQ(server.error_of(writing, {.access = Access::kRead}).code(), ErrorCode::kForbidden);
    EXPECT_THAT(server.run(writing, {.access = Access::kWrite}).columns, IsEmpty());
  }
  for (const char* managing : {"DROP TABLE t", "BACKUP TO 'b'", "KILL QUERY 1"}) {
    EXPECT_EQ(server.error_of(managing, {.access = Access::kWrite}).code(), ErrorCode::kForbidden);
  }
}

TEST_F(Engine, ParametersStayValues) {
  server.run("CREATE TABLE t (name VARCHAR, n BIGINT)");
  const query::StatementOptions options{
      .parameters = {Value::string("x' OR '1'='1"), Value::bigint(9007199254740993)}};
  EXPECT_EQ(server.run("INSERT INTO t VALUES (?, ?), ('y', 2)", options).stats.rows_changed, 2);
  EXPECT_THAT(server.run("SELECT * FROM t WHERE name = $1 AND n = $2", options).rows,
              ElementsAre("x' OR '1'='1 9007199254740993"));
}

TEST_F(Engine, ARunningQueryIsListedAndCanBeKilled) {
  fill(10);
  const auto kill = [&] {
    const Answer listed = server.run("SELECT id FROM _queries WHERE sql = 'SELECT n FROM t'");
    server.run("KILL QUERY " + listed.rows.at(0));
  };
  EXPECT_EQ(failure_when("SELECT n FROM t", kill), ErrorCode::kCancelled);
  EXPECT_EQ(failure_when("SELECT n FROM t", [&] { server.engine().cancel_all(); }),
            ErrorCode::kCancelled);
  EXPECT_THAT(server.run("SELECT count(*) FROM _queries").rows, ElementsAre("1"));
}

TEST_F(Engine, ASourcesPasswordIsNeverListed) {
  const auto look = [&] {
    for (const char* table : {"_queries", "_sources"}) {
      const Answer listed = server.run(fmt::format("SELECT * FROM {}", table));
      EXPECT_THAT(listed.rows, testing::Contains(HasSubstr("feed")));
      EXPECT_THAT(listed.rows, testing::Each(Not(HasSubstr("hunter2"))));
    }
  };
  const ingest::EmbeddedBroker broker;
  InterruptingSink sink(look);
  server.engine().execute(fmt::format("CREATE SOURCE feed INTO t FROM KAFKA (brokers = '{}', "
                                      "topic = 'a', sasl.password = 'hunter2')",
                                      broker.address()),
                          {}, sink);
  server.run("PAUSE SOURCE FEED");
  EXPECT_THAT(server.run("SELECT DISTINCT state FROM _sources").rows, ElementsAre("paused"));
  server.run("CREATE TABLE IF NOT EXISTS t (n BIGINT)");
  EXPECT_THAT(server.error_of("DROP TABLE t").what(), HasSubstr("DROP SOURCE feed"));
  server.run("RESUME SOURCE feed");
  server.run("DROP SOURCE feed");
  server.run("DROP TABLE t");
}

TEST_F(Engine, AQueryThatWouldNotEndIsStopped) {
  fill(3000);
  const char* endless =
      "SELECT count(*) FROM t a JOIN t b ON a.n % 2 = b.n % 2 JOIN t c ON c.n % 2 = b.n % 2";
  EXPECT_EQ(server.error_of(endless, {.timeout = std::chrono::milliseconds(20)}).code(),
            ErrorCode::kTimeout);
  EXPECT_EQ(server.error_of(endless, {.client_gone = [] { return true; }}).code(),
            ErrorCode::kCancelled);
}

TEST_F(Engine, AStatementOverItsMemoryChangesNothing) {
  fill(20'000);
  const query::StatementOptions tight{.memory_bytes = 100'000};
  for (const std::string& statement :
       {std::string("INSERT INTO t SELECT * FROM t"),
        "INSERT INTO t (n) VALUES " + numbered("({0}), ", 5000) + "(0)"}) {
    const Error error = server.error_of(statement, tight);
    EXPECT_EQ(error.code(), ErrorCode::kMemoryLimit);
    EXPECT_THAT(error.what(), HasSubstr("Split"));
  }
  EXPECT_THAT(server.run("SELECT count(*) FROM t").rows, ElementsAre("20000"));
}

TEST_F(Engine, WhatOutgrowsItsMemorySpillsToDisk) {
  server.run("CREATE VIEW v AS SELECT n, 'key-' || n % 150000 AS k FROM range(300000) r (n)");
  for (const auto& [query, answer] : {
           std::pair{"SELECT count(*), max(c) FROM (SELECT count(*) c FROM v GROUP BY k)",
                     "150000 2"},
           std::pair{"SELECT count(*) FROM (SELECT DISTINCT k FROM v)", "150000"},
           std::pair{"SELECT count(DISTINCT k) FROM v", "150000"},
           std::pair{"SELECT count(*) FROM v a JOIN v b USING (k)", "600000"},
           std::pair{"SELECT count(*) FROM (FROM v QUALIFY lag(n) OVER (PARTITION BY k) >= 0)",
                     "150000"},
           std::pair{
               "SELECT sum(length(s)) FROM (SELECT string_agg(k) || mode(k) s FROM v GROUP BY k)",
               "4316670"},
       }) {
    EXPECT_THAT(server.run(query, {.memory_bytes = 4 << 20}).rows, ElementsAre(answer)) << query;
  }
}

TEST_F(Engine, WhatCannotSpillNamesItsCauseAndCure) {
  for (const auto& [query, cause] : {
           std::pair{"SELECT median(n) FROM range(2000000) r (n)", "median"},
           std::pair{"SELECT sum(n) OVER () FROM range(2000000) r (n)", "PARTITION BY"},
           std::pair{"SELECT 1 IN (SELECT * FROM range(2000000))", "subquery"},
       }) {
    const Error error = server.error_of(query, {.memory_bytes = 4 << 20});
    EXPECT_EQ(error.code(), ErrorCode::kMemoryLimit) << query;
    EXPECT_THAT(error.what(), testing::AllOf(HasSubstr(cause), HasSubstr("memory option")));
  }
}

TEST_F(Engine, LongChainsAndDeepNestsAreAnswered) {
  fill(10);
  constexpr std::size_t kLinks = 10'000;
  for (const std::string& query : {
           "SELECT count(*) FROM t WHERE " + numbered("n = {0} OR ", kLinks) + "false",
           "SELECT count(*) FROM t WHERE " + numbered("n > -1{0} AND ", kLinks) + "true",
           "SELECT count(*) FROM t WHERE n IN (" + numbered("{0}, ", kLinks) + "0)",
           "SELECT count(*) FROM t WHERE CASE " + numbered("WHEN n = {0} THEN true ", kLinks) +
               "END",
           "SELECT count(" + numbered("n || ", kLinks) + "n) FROM t",
           "SELECT count(*) FROM (" + numbered("SELECT {0} AS n UNION ALL ", kLinks) +
               "SELECT 10) WHERE n < 10",
           "SELECT count(n" + numbered(" + n", 490) + ") FROM t",
           "SELECT count(*) FROM " + numbered("(SELECT * FROM ", 200) + "t" + numbered(")", 200),
       }) {
    EXPECT_THAT(server.run(query).rows, ElementsAre("10")) << query.substr(0, 60);
  }
}

TEST_F(Engine, TheServersZoneIsIgnored) {
  setenv("TZ", "Asia/Tokyo", 1);
  tzset();
  server.write("t", R"({"ts": "2024-05-01 12:00:00.000250"})");
  EXPECT_THAT(server.run("SELECT ts, hour(ts) FROM t WHERE ts >= '2024-05-01 12:00:00'").rows,
              ElementsAre("2024-05-01T12:00:00.00025Z 12"));
  unsetenv("TZ");
  tzset();
}

TEST_F(Engine, ALateValueIsConvertedOnlyWithoutLoss) {
  server.write("t", numbered("{{\"v\": 1}}\n", 50'000));
  server.write("t", R"([{"v": "0042"}, {"v": ""}])");
  expect_in_every_phase("SELECT v__text FROM t WHERE v IS NULL ORDER BY 1", {"''", "0042"});
}

TEST_F(Engine, EndlessNewFieldsGoToExtra) {
  server.write("t", numbered("{{\"item\": {{\"{0}\": 1}}}}\n", 5000));
  expect_in_every_phase("SELECT count(*), count(_extra) > 2900, sum(item.7) FROM t",
                        {"5000 true 1"});
}

TEST_F(Engine, ALongIdFindsOnlyItsOwnRow) {
  server.run("CREATE TABLE t (n BIGINT, message TEXT)");
  const std::string stem(299, 'x');
  server.run(fmt::format("INSERT INTO t VALUES (1, 'id {0}a'), (2, 'id {0}b'), (3, '{0}')", stem));
  expect_in_every_phase(fmt::format("SELECT n FROM t WHERE match(message, '{}b')", stem), {"2"});
}

TEST_F(Engine, StatsShowWhatWasPruned) {
  server.run("CREATE TABLE t (day VARCHAR, n BIGINT) PARTITION BY (day)");
  server.run("INSERT INTO t VALUES ('20260301', 1), ('20260302', 2), ('20260303', 3)");
  const query::StatementStats stats = server.run("SELECT n FROM t WHERE day = 20260302").stats;
  EXPECT_EQ(stats.segments_total, 3);
  EXPECT_EQ(stats.segments_read, 1);
  EXPECT_EQ(stats.rows_scanned, 1);
}

TEST_F(Engine, ExplainNamesTheOrder) {
  fill(10);
  for (const char* verb : {"EXPLAIN", "EXPLAIN ANALYZE"}) {
    const Answer plan = server.run(fmt::format("{} SELECT n FROM t ORDER BY n LIMIT 3", verb));
    EXPECT_THAT(plan.rows, testing::Contains(HasSubstr("top-n")));
  }
}

}  // namespace
}  // namespace hermod::test
