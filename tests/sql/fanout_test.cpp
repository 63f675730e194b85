// Queries on a table that is dealt out among simulated nodes. random_query_test.cpp has more.

#include <absl/strings/str_join.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <set>
#include <thread>

#include "query/fanout/exchange.h"
#include "query/fanout/requests.h"
#include "query/function/function.h"
#include "sql/simulated_nodes.h"
#include "sql/test_server.h"

namespace hermod::test {
namespace {

class FanOut : public testing::Test {
 protected:
  static constexpr int kRows = 4000;

  void SetUp() override {
    server_.run(
        "CREATE TABLE t (id BIGINT, score BIGINT, ratio DOUBLE, kind VARCHAR, body TEXT)"
        " TIER BY score DESC INTO 4");
    std::string rows;
    for (int id = 0; id < kRows; ++id) {
      rows += fmt::format(
          R"({{"id": {0}, "score": {1}, "ratio": {2}, "kind": {3}, "body": "row {0} {4}", "n": {0}}})",
          id, id * 37 % 1000, id % 64 / 8.0, id % 5 == 0 ? "null" : fmt::format("\"k{}\"", id % 7),
          std::string(500, 'x'));
      rows += '\n';
    }
    server_.write("t", rows);
  }

  /// Returns the calls that it took.
  std::vector<SimulatedNodes::Call> expect_same(const std::string& query,
                                                const query::StatementOptions& options = {}) {
    SCOPED_TRACE(query);
    server_.nodes().take_calls();
    EXPECT_EQ(server_.run_spread(query, options).rows,
              server_.run(query, {.plain_plan = true}).rows);
    return server_.nodes().take_calls();
  }

  Error spread_error_of(const std::string& query, const query::StatementOptions& options = {}) {
    try {
      server_.run_spread(query, options);
    } catch (const Error& error) {
      return error;
    }
    return {ErrorCode::kIo, "no error"};
  }

  /// Makes a node at the bottom of the tree wait until its caller gives up.
  void stall_last_node() {
    server_.nodes().on_request = [this](const auto& request, const auto& check) {
      while (request.parts(0).number() == SimulatedNodes::kNodes - 1) {
        has_stalled_ = true;
        check();
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    };
  }

  TestServer server_;
  std::atomic<bool> has_stalled_ = false;
};

std::size_t count_places_below(std::span<const proto::TablePart> parts, std::size_t fan_in,
                               std::size_t levels_left) {
  const auto subtrees = query::subtrees_of(parts, fan_in);
  EXPECT_LE(subtrees.size(), levels_left > 0 ? fan_in : 0);
  std::size_t places = 0;
  for (const auto& subtree : subtrees) {
    EXPECT_EQ(subtree.data(), parts.subspan(places).data());
    places += 1 + count_places_below(subtree.subspan(1), fan_in, levels_left - 1);
  }
  return places;
}

TEST(MergeTree, HasEachNodeOnceWithBoundedFanInAndTheLeastDepth) {
  for (const std::size_t fan_in : {2, 4, 7}) {
    std::size_t levels = 0;
    std::size_t room = 0;
    for (std::vector<proto::TablePart> parts; parts.size() < 100; parts.emplace_back()) {
      if (parts.size() > room) {
        ++levels;
        room = fan_in * (room + 1);
      }
      EXPECT_EQ(count_places_below(parts, fan_in, levels), parts.size());
    }
  }
}

TEST_F(FanOut, EveryAggregateTravelsAsAState) {
  std::vector<std::string> calls = {"string_agg(kind, '' ORDER BY id)", "count(DISTINCT kind)",
                                    "sum(DISTINCT score) FILTER (WHERE id > 9)", "min(kind)"};
  for (const query::AggregateFunction& function : query::aggregate_functions()) {
    const char* second = function.parameters == "x"                  ? ""
                         : function.parameters.ends_with("fraction") ? ", 0.3"
                                                                     : ", score";
    calls.push_back(fmt::format("round({}(ratio{}), 6)", function.name, second));
  }
  for (const char* rest : {"", "WHERE id < 0", "GROUP BY kind, id % 3 ORDER BY kind, id % 3"}) {
    const auto asked =
        expect_same(fmt::format("SELECT {} FROM t {}", absl::StrJoin(calls, ", "), rest));
    ASSERT_EQ(asked.size(), SimulatedNodes::kNodes - 1);
    EXPECT_TRUE(asked[0].request.fragment().has_groups());
  }
}

TEST_F(FanOut, GroupsOfAUnionAreMadeWhereEachTableIs) {
  server_.write("u", R"({"kind": "k1", "extra": 2})");
  const auto asked = expect_same(
      "SELECT kind, count(*), sum(extra), count(DISTINCT id) FROM t, u GROUP BY 1 ORDER BY 1");
  EXPECT_EQ(asked.size(), 2 * (SimulatedNodes::kNodes - 1));
  for (const SimulatedNodes::Call& call : asked) {
    EXPECT_TRUE(call.request.fragment().has_groups());
  }
}

TEST_F(FanOut, GroupsThatOutgrowTheMemoryOptionStillMerge) {
  expect_same("SELECT count(*), max(n) FROM (SELECT body, count(DISTINCT id) n FROM t GROUP BY 1)",
              {.memory_bytes = 2 << 20});
}

TEST_F(FanOut, OnlyTheWinnersValuesTravel) {
  for (const char* limit : {"10", "10 OFFSET 300"}) {
    std::size_t fetched = 0;
    std::size_t bytes = 0;
    for (const SimulatedNodes::Call& call :
         expect_same(fmt::format("SELECT * FROM t ORDER BY score DESC, id LIMIT {}", limit))) {
      fetched += call.request.fragment().winners().references_size();
      bytes += call.reply_bytes;
    }
    EXPECT_THAT(fetched, testing::AllOf(testing::Gt(0), testing::Le(10)));
    // Ten bodies, and from each node a few bytes for each candidate.
    EXPECT_LT(bytes, 10 * 600 + SimulatedNodes::kNodes * 310 * 10);
  }
}

TEST_F(FanOut, LongOrdersAndIndexesGiveTheSameRows) {
  server_.run("CREATE INDEX by_ratio ON t (ratio) INCLUDE (id, kind)");
  for (const char* limit : {"5", "2500 OFFSET 7", "30000 OFFSET 10", "100000 OFFSET 3990"}) {
    expect_same(fmt::format("SELECT kind, id FROM t ORDER BY ratio DESC, id LIMIT {}", limit));
    expect_same(fmt::format("SELECT * FROM t ORDER BY upper(kind), id DESC LIMIT {}", limit));
    expect_same(fmt::format("SELECT id FROM t ORDER BY id LIMIT {}", limit));
  }
}

TEST_F(FanOut, PagesOfTiesHaveEachRowOnce) {
  std::set<std::string> seen;
  for (int offset = 0; offset < kRows; offset += 400) {
    const Answer page = server_.run_spread(
        fmt::format("SELECT id FROM t ORDER BY kind LIMIT 400 OFFSET {}", offset));
    seen.insert(page.rows.begin(), page.rows.end());
  }
  EXPECT_EQ(seen.size(), kRows);
}

TEST_F(FanOut, ABareLimitTakesTheBestTierOfAllNodes) {
  server_.run("REBUILD TABLE t");
  EXPECT_THAT(
      server_.run_spread("SELECT count(*), min(score) > 700 FROM (SELECT * FROM t LIMIT 800)").rows,
      testing::ElementsAre("800 true"));
}

TEST_F(FanOut, WhatCannotTravelIsComputedAtTheRoot) {
  const std::string look_up = "(SELECT max(u.id) FROM t u WHERE u.kind = t.kind)";
  expect_same("SELECT id FROM t WHERE score < 500 AND id + 20 > " + look_up +
              " ORDER BY id LIMIT 9");
  expect_same("SELECT count(*), sum(" + look_up + ") FROM t");
  expect_same("SELECT id FROM t ORDER BY " + look_up + ", id LIMIT 9");
}

/// The example once for each of its literals, in which that literal seems to depend on the row.
std::vector<std::string> variants_with_columns(std::string_view example) {
  static const RE2 kLiteral(R"(((?:(?:TIMESTAMP|DATE) )?'[^']*'|\b\d+(?:\.\d+)?))");
  std::vector<std::string> variants;
  re2::StringPiece rest(example.data(), example.size());
  for (re2::StringPiece literal; RE2::FindAndConsume(&rest, kLiteral, &literal);) {
    const std::size_t start = literal.data() - example.data();
    variants.push_back(fmt::format("{}(CASE WHEN id >= 0 THEN {} END){}", example.substr(0, start),
                                   example.substr(start, literal.size()),
                                   example.substr(start + literal.size())));
  }
  return variants;
}

TEST_F(FanOut, EachFunctionGivesItsResultOnOtherNodes) {
  server_.run("CREATE TABLE few AS SELECT id FROM t WHERE id < 30");
  std::size_t tried = 0;
  for (const query::FunctionGroup& group : query::function_groups()) {
    for (const query::Function& function : group.functions) {
      for (const std::string& example : variants_with_columns(function.example)) {
        const std::string query = fmt::format("SELECT DISTINCT {} FROM few", example);
        try {
          server_.run(query);
        } catch (const Error&) {
          continue;  // That argument must be a constant.
        }
        ++tried;
        EXPECT_TRUE(expect_same(query).at(0).request.fragment().has_groups()) << query;
      }
    }
  }
  EXPECT_GT(tried, 100);
}

TEST_F(FanOut, AColumnMayWidenDuringTheQuery) {
  std::once_flag widened;
  server_.nodes().on_request = [&](const auto&, const auto&) {
    std::call_once(widened, [&] { server_.write("t", R"({"n": 0.5})"); });
  };
  const Answer answer = server_.run_spread("SELECT sum(n) FROM t");
  EXPECT_EQ(answer.columns[0].type, Type::kBigint);
  EXPECT_THAT(answer.rows, testing::ElementsAre(std::to_string(kRows * (kRows - 1) / 2)));
}

TEST_F(FanOut, ANodeThatFailsAtAnyDepthIsNamed) {
  for (std::uint32_t lost = 1; lost < SimulatedNodes::kNodes; ++lost) {
    server_.nodes().on_request = [lost](const auto& request, const auto&) {
      if (request.parts(0).number() == lost) {
        fail(ErrorCode::kNotReady, "it is away");
      }
    };
    for (const char* query : {"SELECT count(*) FROM t", "SELECT * FROM t ORDER BY id LIMIT 1"}) {
      const Error error = spread_error_of(query);
      EXPECT_EQ(error.code(), ErrorCode::kUnavailable);
      EXPECT_EQ(error.what(), fmt::format("shard {} of t cannot answer: it is away", lost));
    }
  }
}

TEST_F(FanOut, AnErrorInARowKeepsItsCode) {
  EXPECT_EQ(spread_error_of("SELECT max(id * 9223372036854775807) FROM t WHERE id = 77").code(),
            ErrorCode::kOverflow);
}

TEST_F(FanOut, ATimeOutReachesEveryLevel) {
  stall_last_node();
  const Error error =
      spread_error_of("SELECT count(*) FROM t", {.timeout = std::chrono::milliseconds(200)});
  EXPECT_EQ(error.code(), ErrorCode::kTimeout);
  EXPECT_THAT(error.what(), testing::HasSubstr("0.2 s"));
}

TEST_F(FanOut, CancellationReachesEveryLevel) {
  stall_last_node();
  const auto client_gone = [this] { return has_stalled_.load(); };
  EXPECT_EQ(spread_error_of("SELECT * FROM t", {.client_gone = client_gone}).code(),
            ErrorCode::kCancelled);
}

TEST_F(FanOut, ARequestOfAnotherFormatIsRefused) {
  proto::FragmentRequest request;
  request.set_version(query::kFragmentVersion + 1);
  EXPECT_THAT([&] { server_.nodes().ask(request, {}, {}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("format")));
}

}  // namespace
}  // namespace hermod::test
