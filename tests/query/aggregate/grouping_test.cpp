#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>

#include "base/error.h"
#include "harness.h"
#include "model.h"

namespace hermod::query {
namespace {

using testing::HasSubstr;

enum Column : std::size_t {
  kFewNames,
  kManyNames,
  kSmall,
  kDrifting,
  kWide,
  kExtreme,
  kRatio,
  kMinute,
  kFlag,
  kColumnCount,
};

const std::vector<Type> kTypes = {Type::kVarchar, Type::kVarchar,   Type::kBigint,
                                  Type::kBigint,  Type::kBigint,    Type::kBigint,
                                  Type::kDouble,  Type::kTimestamp, Type::kBoolean};

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random_() % bound); }

  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[below(std::ssize(choices))];
  }

  /// Segments and flat stretches, in each of which a column has no, some or only NULLs.
  Table table() {
    Table table{.types = kTypes};
    std::int64_t position = 0;
    for (std::int64_t parts = 1 + below(4); parts > 0; --parts) {
      std::vector<std::int64_t> null_percents;
      for (std::size_t column = 0; column < kColumnCount; ++column) {
        null_percents.push_back(pick<std::int64_t>({0, 0, 0, 0, 10, 10, 100}));
      }
      std::vector<Row> rows(pick<std::size_t>({1, 40, 300, 1023, 1025}));
      for (Row& row : rows) {
        row = values_at(position++);
        for (std::size_t column = 0; column < kColumnCount; ++column) {
          if (below(100) < null_percents[column]) {
            row[column] = Value::null(kTypes[column]);
          }
        }
      }
      const auto batch_rows = pick<std::size_t>({7, 100, 1024});
      below(4) == 0 ? table.add_flat(rows, batch_rows) : table.add_segment(rows, batch_rows);
    }
    return table;
  }

  AggregateCall call(const Table& table) {
    const auto any = static_cast<std::size_t>(below(kColumnCount));
    const auto other = static_cast<std::size_t>(below(kColumnCount));
    const auto number = pick<std::size_t>({kSmall, kWide, kRatio});
    const auto measure = pick<std::size_t>({kSmall, kRatio, kMinute});
    const auto duplicates = pick<Duplicates>({Duplicates::kKept, Duplicates::kDropped});
    const auto fraction = pick<double>({0, 0.25, 0.5, 0.875, 1});
    auto call = pick<AggregateCall>({
        table.call("count", {}),
        table.call("count", {any}, duplicates),
        table.call("sum", {number}, duplicates),
        table.call("avg", {measure}, duplicates),
        table.call(pick<const char*>({"min", "max"}), {any}),
        table.call(pick<const char*>({"arg_min", "arg_max"}), {any, other}),
        table.call(pick<const char*>({"stddev", "stddev_pop", "variance", "var_pop"}), {number}),
        table.call("median", {measure}, duplicates),
        table.quantile(pick<const char*>({"quantile_cont", "quantile_disc"}), measure, fraction),
        table.quantile("approx_quantile", measure, fraction),
        table.call("approx_count_distinct", {pick<std::size_t>({kFewNames, kSmall, kRatio})}),
    });
    if (below(4) == 0) {
      call.filter = table.column(kFlag);
    }
    return call;
  }

  AggregateRequest request(const Table& table) {
    AggregateRequest request;
    for (auto keys = pick<int>({0, 1, 1, 1, 2, 2, 3}); keys > 0; --keys) {
      request.keys.push_back(table.column(below(kColumnCount)));
    }
    for (std::int64_t calls = below(4) + (request.keys.empty() ? 1 : 0); calls > 0; --calls) {
      request.calls.push_back(call(table));
    }
    return request;
  }

 private:
  Row values_at(std::int64_t position) {
    return {
        Value::string(std::string(below(6) * 5, 'a')),
        Value::string("name " + std::to_string(below(900))),
        Value::bigint(below(11) - 5),
        Value::bigint(position / 3 + below(20)),
        Value::bigint((below(500) - 250) * 1'000'000'007),
        Value::bigint(position < 1000 ? kMinKey + below(70) : kMaxKey - below(70)),
        Value::real(static_cast<double>(below(200) - 100) / 8),
        Value::timestamp(position / 37 * 60'000'000'000),
        Value::boolean(below(2) == 0),
    };
  }

  std::mt19937_64 random_;
};

QuerySettings with_memory(std::size_t bytes) {
  QuerySettings settings = parallel_settings();
  settings.memory_limit = bytes;
  return settings;
}

/// An integer that `step` spreads unevenly, its name, and a small number; each comes about twice.
Table many_groups(std::int64_t groups, std::int64_t step) {
  Dice dice(1);
  Table table{.types = {Type::kBigint, Type::kVarchar, Type::kBigint}};
  for (int segment = 0; segment < 2; ++segment) {
    std::vector<Row> rows;
    for (std::int64_t row = 0; row < groups; ++row) {
      const std::int64_t rank = dice.below(groups);
      const std::int64_t id = rank * step + rank % 2;
      rows.push_back(
          {Value::bigint(id), Value::string(std::to_string(id)), Value::bigint(dice.below(1000))});
    }
    table.add_segment(rows);
  }
  return table;
}

std::string refusal_of(const Table& table, const AggregateRequest& request,
                       const QuerySettings& settings) {
  try {
    aggregate(table, request, settings);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kMemoryLimit);
    return error.what();
  }
  return "no refusal";
}

TEST(Grouping, AgreesWithTheDefinitions) {
  for (unsigned seed = 0; seed < 25; ++seed) {
    Dice dice(seed);
    const Table table = dice.table();
    for (int round = 0; round < 6; ++round) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", round " << round);
      const AggregateRequest request = dice.request(table);
      const std::vector<Row> expected = aggregate_by_definition(table, request);
      expect_same_rows(aggregate(table, request), expected);
      const auto other = dice.pick<QuerySettings>({{}, {.mode = PlanMode::kPlain}});
      expect_same_rows(aggregate(table, request, other), expected);
    }
  }
}

TEST(Grouping, HasOneGroupWithoutKeysAndNoneWithKeysWhenThereAreNoRows) {
  const Table table{.types = {Type::kBigint}};
  const std::vector calls = {table.call("count", {0}, Duplicates::kDropped),
                             table.call("sum", {0})};
  const std::vector<Row> totals = {{Value::bigint(0), Value::null(Type::kBigint)}};
  EXPECT_EQ(aggregate(table, {.calls = calls}), totals);
  EXPECT_THAT(aggregate(table, {.keys = {table.column(0)}, .calls = calls}), testing::IsEmpty());
}

TEST(Grouping, TellsNullsApartInMoreKeysThanAWordHasBits) {
  constexpr std::size_t kKeys = 70;
  Table table{.types = std::vector(kKeys, Type::kBigint)};
  AggregateRequest request;
  std::vector<Row> rows(kKeys, Row(kKeys, Value::bigint(0)));
  for (std::size_t key = 0; key < kKeys; ++key) {
    rows[key][key] = Value::null(Type::kBigint);
    request.keys.push_back(table.column(key));
  }
  table.add_flat(rows);
  table.add_flat(rows);
  EXPECT_EQ(aggregate(table, request), rows);
}

TEST(Grouping, MergesLargeTablesInMemoryAndThroughDisk) {
  for (const std::int64_t step : {3, 1'000'003}) {
    const Table table = many_groups(12'000, step);
    const AggregateRequest request{
        .keys = {table.column(step == 3 ? 0 : 1)},
        .calls = {table.call("sum", {2}), table.call("median", {2}), table.call("max", {1}),
                  table.call("count", {2}, Duplicates::kDropped)}};
    const std::vector<Row> expected = aggregate_by_definition(table, request);
    expect_same_rows(aggregate(table, request), expected);
    expect_same_rows(aggregate(table, request, with_memory(2 << 20)), expected);
  }
}

TEST(Grouping, DefersRowsOnceMostAreOfNewGroups) {
  Dice dice(3);
  Table table{
      .types = {Type::kDouble, Type::kVarchar, Type::kVarchar, Type::kBigint, Type::kBoolean}};
  for (int part = 0; part < 5; ++part) {
    std::vector<Row> rows;
    for (int row = 0; row < 20'000; ++row) {
      rows.push_back(
          {Value::real(static_cast<double>(dice.below(90'000) - 5) * dice.pick<double>({-1, 1})),
           Value::string(std::string(dice.below(2), 'k')),
           Value::string(std::to_string(dice.below(500))), Value::bigint(dice.below(100)),
           Value::boolean(dice.below(2) == 0)});
      if (const auto column = static_cast<std::size_t>(dice.below(50)); part >= 3 && column < 5) {
        rows.back()[column] = Value::null(table.types[column]);
      }
    }
    part % 2 == 0 ? table.add_flat(rows) : table.add_segment(rows);
  }
  AggregateCall filtered = table.call("sum", {3});
  filtered.filter = table.column(4);
  const std::vector<AggregateRequest> requests = {
      {.keys = {table.column(0), table.column(1)},
       .calls = {table.call("count", {}), filtered, table.call("max", {2})}},
      {.keys = {table.column(2)}, .calls = {table.call("count", {0}, Duplicates::kDropped)}}};
  for (const AggregateRequest& request : requests) {
    const std::vector<Row> expected = aggregate_by_definition(table, request);
    // With room for all the deferred rows, for only the first of them, and for none.
    for (const std::size_t megabytes : {1000, 48, 8}) {
      QuerySettings settings = with_memory(megabytes << 20);
      settings.workers = {};
      expect_same_rows(aggregate(table, request, settings), expected);
    }
  }
}

TEST(Grouping, FindsTheStepOfKeysAndNoticesAValueBetweenTwo) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const auto step = dice.pick<std::int64_t>({48, 4096, 7919, 60'000'000'000, kMaxKey / 200});
    const auto least = dice.pick<std::int64_t>({kMinKey, -50 * step, 3, kMaxKey - 100 * step});
    Table table{.types = {Type::kBigint, Type::kBoolean}};
    for (int part = 0; part < 4; ++part) {
      const auto stride = dice.pick<std::int64_t>({1, 2, 5});
      std::vector<Row> rows;
      for (int row = 0; row < 600; ++row) {
        const std::int64_t stray = dice.below(2000) == 0 ? step / dice.pick<int>({2, 3}) : 0;
        const std::int64_t key = least + dice.below(100) / stride * stride * step + stray;
        rows.push_back({dice.below(100) == 0 ? Value::null(Type::kBigint) : Value::bigint(key),
                        Value::boolean(dice.below(2) == 0)});
      }
      dice.below(2) == 0 ? table.add_flat(rows, 100) : table.add_segment(rows, 100);
    }
    const AggregateRequest request{.keys = {table.column(1), table.column(0)},
                                   .calls = {table.call("count", {})}};
    expect_same_rows(aggregate(table, request), aggregate_by_definition(table, request));
  }
}

TEST(Grouping, SpillsWhatItWouldOtherwiseRefuse) {
  const Table table = many_groups(30'000, 1'000'003);
  const AggregateRequest request{.calls = {table.call("count", {0}, Duplicates::kDropped)}};
  QuerySettings settings = with_memory(1 << 20);
  EXPECT_EQ(aggregate(table, request, settings), aggregate_by_definition(table, request));
  settings.spill_directory.clear();
  EXPECT_THAT(refusal_of(table, request, settings), HasSubstr("Grouping by c0"));
}

TEST(Grouping, RefusesAQuantileOfOneGiantGroup) {
  Table table{.types = {Type::kBigint}};
  table.add_flat(std::vector<Row>(1024, {Value::bigint(7)}));
  table.batches.resize(300, table.batches.front());
  AggregateRequest request{.calls = {table.call("median", {0})}};
  EXPECT_THAT(refusal_of(table, request, with_memory(1 << 20)), HasSubstr("approx_quantile"));
  request.keys = {table.column(0)};
  EXPECT_THAT(refusal_of(table, request, with_memory(1 << 20)), HasSubstr("approx_quantile"));
}

TEST(Grouping, KeepsTheLeadersAndTheirTies) {
  std::size_t dropped = 0;
  for (unsigned seed = 100; seed < 140; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const Table table = dice.table();
    AggregateRequest request{
        .keys = {table.column(dice.pick<std::size_t>({kManyNames, kDrifting, kWide}))},
        .calls = {table.call("count", {}), table.call("min", {kRatio}),
                  table.call("sum", {kSmall})}};
    const std::vector<Row> all = aggregate(table, request);

    const auto column = static_cast<std::size_t>(dice.below(4));
    const sort::Ordering ordering{static_cast<sort::Direction>(dice.below(2)),
                                  static_cast<sort::Nulls>(dice.below(2))};
    const auto count = dice.pick<std::size_t>({1, 5, 100});
    request.leading = LeadingGroups{{column, ordering}, count};
    const std::vector<Row> kept = aggregate(table, request);
    ASSERT_TRUE(std::ranges::includes(all, kept, row_precedes));
    dropped += all.size() - kept.size();

    const auto is_ahead = [&](const Row& left, const Row& right) {
      if (left[column].is_null() != right[column].is_null()) {
        return left[column].is_null() == ordering.nulls_first();
      }
      return ordering.descending() ? precedes(right[column], left[column])
                                   : precedes(left[column], right[column]);
    };
    std::vector<Row> ranked = all;
    std::ranges::sort(ranked, is_ahead);
    const Row& last = ranked[std::min(count, ranked.size()) - 1];
    const auto leads = [&](const Row& row) { return !is_ahead(last, row); };
    EXPECT_EQ(std::ranges::count_if(kept, leads), std::ranges::count_if(all, leads));
  }
  EXPECT_GT(dropped, 0);
}

TEST(Grouping, LeavesOutRowsWithLateKeysButNoneOfALeader) {
  for (unsigned seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Type type = seed % 2 == 0 ? Type::kVarchar : Type::kBigint;
    const auto key_of = [&](std::int64_t number) {
      return type == Type::kBigint ? Value::bigint(number) : Value::string(std::to_string(number));
    };
    Table table{.types = {type, Type::kBigint}};
    for (int segment = 0; segment < 3; ++segment) {
      std::vector<Row> rows;
      for (int row = 0; row < 2000; ++row) {
        const Value key = random() % 300 == 0 ? Value::null(type) : key_of(random() % 90 + segment);
        rows.push_back({key, Value::bigint(static_cast<std::int64_t>(random() % 3) - 1)});
      }
      table.add_segment(rows, 50);
    }
    AggregateRequest request{
        .keys = {table.column(0)},
        .calls = {table.call("sum", {1}), table.call("count", {1}, Duplicates::kDropped)}};
    const std::vector<Row> all = aggregate(table, request);

    const sort::Ordering ordering{static_cast<sort::Direction>(seed / 2 % 2), sort::Nulls::kFirst};
    request.leading = LeadingGroups{{0, ordering}, 6};
    const std::vector<Row> kept = aggregate(table, request);
    EXPECT_TRUE(std::ranges::includes(all, kept, row_precedes));
    std::vector<Row> leaders = {all.front()};
    const auto first = ordering.descending() ? all.end() - 5 : all.begin() + 1;
    leaders.insert(leaders.end(), first, first + 5);
    EXPECT_TRUE(std::ranges::includes(kept, leaders, row_precedes));
  }
}

}  // namespace
}  // namespace hermod::query
