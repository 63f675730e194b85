// Holds every shortcut, and the fan-out to other nodes, against the plain plan, on random rows and
// queries. SEED=n draws others.

#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "base/time.h"
#include "sql/test_server.h"

namespace hermod::test {
namespace {

constexpr std::size_t kRowsPerWrite = 1300;
constexpr std::size_t kWrites = 4;
constexpr int kQueriesPerPhase = 25;

/// Ratios are eighths, so that their sums are exact in any order.
class Generator {
 public:
  Generator() : random_(std::getenv("SEED") == nullptr ? 1 : std::stoul(std::getenv("SEED"))) {}

  std::string row(std::size_t id) {
    std::string json = fmt::format(R"({{"id": {}, "ts": {})", id, time_near(id, '"'));
    for (const char* column : {"few", "many", "ratio", "kind", "name", "message"}) {
      if (below(7) != 0) {
        json += fmt::format(R"(, "{}": {})", column, value_of(column, '"'));
      }
    }
    return json + "}\n";
  }

  std::string filter(int depth = 0) {
    if (depth == 3 || below(2) == 0) {
      return test();
    }
    const std::string left = filter(depth + 1);
    const std::string joiner = any({"AND", "AND", "OR", "AND NOT"});
    return fmt::format("{}({} {} {})", any({"", "", "NOT "}), left, joiner, filter(depth + 1));
  }

  /// Its rows have a total order.
  std::string query() {
    const std::string from = fmt::format("FROM t WHERE {}", below(5) == 0 ? "true" : filter());
    const std::vector<std::string> keys = some_keys();
    const std::string listed = absl::StrJoin(keys, ", ");
    const std::string order = order_of(keys);
    const std::string limit = any({"LIMIT 1", "LIMIT 7", "LIMIT 3, 200", "LIMIT 900, 5", ""});
    const std::string total = any_total();
    switch (below(10)) {
      case 0:
      case 1:
        return fmt::format("SELECT * {} ORDER BY {}, id {}", from, order, limit);
      case 2:
        return fmt::format("SELECT count(*), {}, {} {}", total, any_total(), from);
      case 3:
        return fmt::format("SELECT {0}, {1} {2} GROUP BY {0} ORDER BY {3} {4}", listed, total, from,
                           order, limit);
      case 4:
        return fmt::format("SELECT {0}, {1} AS v {2} GROUP BY {0} ORDER BY v DESC, {3} {4}", listed,
                           total, from, order, limit);
      case 5:
        return fmt::format("SELECT DISTINCT {} {} ORDER BY {} {}", listed, from, order, limit);
      case 6:
        return fmt::format("SELECT {} FROM (SELECT * {} UNION ALL SELECT * FROM t) WHERE {}", total,
                           from, filter());
      case 7:
        return fmt::format(
            "SELECT id, {} OVER (PARTITION BY {} ORDER BY id ROWS 9 PRECEDING) {} ORDER BY id {}",
            any({"sum(many)", "min(name)", "lag(kind)", "row_number()"}), listed, from, limit);
      default:
        return fmt::format(
            "SELECT count(*), count(g.n), sum(g.n), {} FROM t {} JOIN (SELECT name AS k, count(*) "
            "AS n {} GROUP BY name) g ON g.k = t.name WHERE {}",
            total, any({"LEFT", "INNER", "RIGHT", "FULL"}), from, filter());
    }
  }

 private:
  std::int64_t below(std::size_t bound) { return static_cast<std::int64_t>(random_() % bound); }

  std::string any(std::initializer_list<const char*> choices) {
    return std::data(choices)[below(choices.size())];
  }

  std::string words(std::int64_t count) {
    std::string text;
    for (std::int64_t i = 0; i < count; ++i) {
      text += i == 0 ? "" : " ";
      text += any({"disk", "full", "retry", "timeout", "cache", "cached", "Échec", "10", "0"});
    }
    return text;
  }

  std::string time_near(std::size_t id, char quote) {
    const Timestamp time = (1'772'323'200 + id * 40 + below(500)) * kOneSecond;
    return quote + format_time(time) + quote;
  }

  std::string value_of(std::string_view column, char quote) {
    if (column == "id") {
      return std::to_string(below(kRowsPerWrite * kWrites));
    }
    if (column == "ts") {
      return time_near(below(kRowsPerWrite * kWrites), quote);
    }
    if (column == "few" || column == "many") {
      return std::to_string(column == "few" ? below(6) - 2 : below(2'000'000) - 1'000'000);
    }
    if (column == "ratio") {
      return fmt::format("{}", static_cast<double>(below(8000) - 4000) / 8);
    }
    if (column == "kind") {
      return quote + any({"a", "B", "ab", "é", "", "b c"}) + quote;
    }
    return quote + (column == "name" ? fmt::format("u{}", below(900)) : words(1 + below(5))) +
           quote;
  }

  std::string test() {
    const std::string column = any({"id", "ts", "few", "many", "ratio", "kind", "name", "message"});
    const auto value = [&] { return below(15) == 0 ? "NULL" : value_of(column, '\''); };
    const std::string comparison = any({"=", "<>", "<", "<=", ">", ">="});
    switch (below(9)) {
      case 0:
        return fmt::format("{} {}IN ({}, {})", column, any({"", "NOT "}), value(), value());
      case 1:
        return fmt::format("{} BETWEEN {} AND {}", column, value(), value());
      case 2:
        return fmt::format("{} IS {}NULL", column, any({"", "NOT "}));
      case 3:
        return any({"name LIKE 'u1%'", "name LIKE '%7'", "name LIKE 'u_2%'", "kind ILIKE 'b%'",
                    "message LIKE '%sk fu%'", "message ILIKE '%ÉCH%'", "message LIKE 'retry'"});
      case 4:
        return fmt::format("match(message, '\"{}\" {}')", words(1 + below(2)),
                           any({"", "", "cach*", "-full", "OR timeout"}));
      case 5:
        return fmt::format("{} {} {}",
                           any({"few", "many % 50", "length(name)", "hour(ts)", "ratio"}),
                           comparison, any({"2", "2.5", "few", "ratio"}));
      case 6:
        return fmt::format("date_trunc('day', ts) {} '2026-03-02'", comparison);
      default:
        return fmt::format("{} {} {}", column, comparison, value());
    }
  }

  std::vector<std::string> some_keys() {
    std::vector<std::string> keys = {
        "few",     "many",    "ratio",       "kind",         "name",   "ts",
        "message", "few > 0", "upper(kind)", "length(name)", "id % 3", "date_trunc('hour', ts)"};
    std::shuffle(keys.begin(), keys.end(), random_);
    keys.resize(1 + below(2));
    return keys;
  }

  std::string order_of(std::vector<std::string> keys) {
    for (std::string& key : keys) {
      key += any({"", " DESC", " NULLS FIRST", " DESC NULLS FIRST"});
    }
    return absl::StrJoin(keys, ", ");
  }

  std::string any_total() {
    return any({"count(*)", "count(many)", "sum(many)", "avg(ratio)", "min(name)", "max(ts)",
                "min(many)", "max(ratio)", "count(DISTINCT name)", "count(DISTINCT few)",
                "max(message)", "median(ratio)", "arg_max(name, id)",
                "sum(few) FILTER (WHERE ratio < 0)"});
  }

  std::mt19937 random_;
};

class RandomQueries : public testing::TestWithParam<std::pair<const char*, const char*>> {};

TEST_P(RandomQueries, GiveThePlainPlansAnswers) {
  Generator generator;
  TestServer server;
  server.run(
      fmt::format("CREATE TABLE t (id BIGINT, ts TIMESTAMP, few BIGINT, many BIGINT, "
                  "ratio DOUBLE, kind VARCHAR, name VARCHAR, message TEXT{}",
                  GetParam().second));
  for (std::size_t write = 0; write < kWrites; ++write) {
    std::string rows;
    // Each write repeats the last ids of the one before, which a keyed table replaces.
    const std::size_t overlap = std::string_view(GetParam().first) == "keyed" ? 100 : 0;
    for (std::size_t row = 0; row < kRowsPerWrite; ++row) {
      rows += generator.row(write * (kRowsPerWrite - overlap) + row);
    }
    ASSERT_EQ(server.write("t", rows).accepted, kRowsPerWrite);
  }
  for (const Phase phase : kPhases) {
    server.run(fmt::format("DELETE FROM t WHERE id % 9 = 0 AND {}", generator.filter()));
    server.enter(phase);
    for (int round = 0; round < kQueriesPerPhase; ++round) {
      const std::string query = generator.query();
      SCOPED_TRACE(fmt::format("{}: {}", name_of(phase), query));
      std::vector<std::string> plain;
      ASSERT_NO_THROW(plain = server.run(query, {.plain_plan = true}).rows);
      ASSERT_NO_THROW(ASSERT_EQ(server.run(query).rows, plain));
      ASSERT_NO_THROW(ASSERT_EQ(server.run_spread(query).rows, plain) << "on several nodes");
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Sql, RandomQueries,
    testing::Values(std::pair{"log", ") PARTITION BY DAY(ts)"},
                    std::pair{"keyed", ", PRIMARY KEY (id)) WITH (shards = 2)"},
                    std::pair{"ordered", ") PARTITION BY (few) ORDER BY name, many DESC"}),
    [](const auto& table) { return table.param.first; });

}  // namespace
}  // namespace hermod::test
