// Every strategy against std::stable_sort, on random tables.

#include <gtest/gtest.h>

#include "query/expression/build.h"
#include "query/order/harness.h"
#include "sort/random_rows.h"

namespace hermod::query {
namespace {

using sort::RandomRows;

const std::vector<Type> kTypes{Type::kBigint, Type::kDouble, Type::kVarchar, Type::kTimestamp,
                               Type::kBigint};
constexpr std::size_t kTimeColumn = 3;
constexpr std::size_t kNumber = 4;

/// Times over a few hours, which overlap between segments, and the number of each row.
Batch random_segment(RandomRows& random, std::size_t first_number) {
  constexpr std::int64_t kMinute = 60'000'000'000;
  Batch rows{.row_count = 2 + random.below(random.below(2) == 0 ? 50 : 2600)};
  for (std::size_t column = 0; column < kTimeColumn; ++column) {
    rows.columns.push_back(random.column(kTypes[column], rows.row_count));
  }
  VectorBuilder times(Type::kTimestamp);
  VectorBuilder numbers(Type::kBigint);
  const std::size_t start = random.below(600);
  const bool has_nulls = random.below(5) == 0;
  for (std::size_t row = 0; row < rows.row_count; ++row) {
    const auto time = static_cast<std::int64_t>(start + random.below(300)) * kMinute;
    times.add(has_nulls && row % 7 == 0 ? Value::null(Type::kTimestamp) : Value::timestamp(time));
    numbers.add_slot(static_cast<std::int64_t>(first_number + row));
  }
  rows.columns.push_back(times.finish());
  rows.columns.push_back(numbers.finish());
  return rows;
}

class Strategies : public testing::TestWithParam<std::uint64_t> {
 protected:
  void fill(TestTable& table) {
    for (std::size_t segments = 1 + random.below(4); segments > 0; --segments) {
      const std::size_t deleted_stride = random.below(2) == 0 ? 0 : 2 + random.below(9);
      table.add_segment(random_segment(random, table.live_rows() * 2), deleted_stride);
    }
  }

  static ExpressionPtr hour(const TestTable& table) {
    return make_call("date_trunc",
                     {make_constant(Value::string("hour")), table.column(kTimeColumn)});
  }

  static ExpressionPtr remainder(const TestTable& table) {
    return make_call("%", {table.column(kNumber), make_constant(Value::bigint(37))});
  }

  /// With a filter or none, and any OFFSET and LIMIT.
  OrderQuery random_query(const TestTable& table, std::vector<OrderKey> keys) {
    OrderQuery query{.request = {.keys = std::move(keys)}};
    if (const sort::Ranks ranks = random.ranks(table.live_rows());
        ranks.end != sort::Ranks::kNoEnd) {
      query.request.offset = ranks.begin;
      query.request.limit = ranks.end - ranks.begin;
    }
    if (random.below(3) == 0) {
      const auto bound = static_cast<std::int64_t>(random.below(37));
      query.filter =
          make_comparison(Comparison::kLess, remainder(table), make_constant(Value::bigint(bound)));
    }
    query.settings.workers = Workers(pool);
    return query;
  }

  std::vector<OrderKey> random_keys(const TestTable& table) {
    const std::vector<ExpressionPtr> choices{table.column(0), table.column(1),
                                             table.column(2), table.column(kTimeColumn),
                                             hour(table),     remainder(table)};
    std::vector<OrderKey> keys(1 + random.below(3));
    for (OrderKey& key : keys) {
      key = {choices[random.below(choices.size())], random.ordering()};
    }
    return keys;
  }

  static void expect_rows(const Ordered& ordered, const Batch& expected) {
    EXPECT_EQ(first_difference(ordered.rows, expected), "") << ordered.description;
  }

  RandomRows random{GetParam()};
  ThreadPool pool{3};
};

TEST_P(Strategies, TopN) {
  TestTable table(kTypes, {{kTimeColumn}});
  fill(table);
  for (int round = 0; round < 8; ++round) {
    OrderQuery query = random_query(table, random_keys(table));
    query.request.offset = round % 4 == 0 ? random.below(1500) : 0;
    query.request.limit = 1 + random.below(round % 2 == 0 ? 3 : 150);
    const Batch expected = table.expected(query);
    const Ordered ordered = table.order_scan(query);
    EXPECT_TRUE(ordered.used(OrderStrategy::kTopN));
    expect_rows(ordered, expected);
    expect_rows(table.order_values(query), expected);
  }
}

TEST_P(Strategies, FullSorts) {
  TestTable table(kTypes, {});
  fill(table);
  for (int round = 0; round < 4; ++round) {
    OrderQuery query = random_query(table, random_keys(table));
    const Batch expected = table.expected(query);
    query.settings.order.run_rows = 1000;
    for (const OrderStrategy strategy :
         {OrderStrategy::kGroupSort, OrderStrategy::kParallelSort, OrderStrategy::kExternalSort}) {
      query.settings.order.strategy = strategy;
      expect_rows(table.order_scan(query), expected);
    }
    expect_rows(table.order_values(query), expected);
    query.settings.mode = PlanMode::kPlain;
    expect_rows(table.order_values(query), expected);
  }
}

TEST_P(Strategies, MergeRunsAndOrderedPrefix) {
  const std::vector<SortColumn> order{
      {static_cast<ColumnId>(random.below(4)), random.below(2) == 0}, {kNumber}};
  TestTable table(kTypes, order);
  fill(table);
  const auto key_of = [&](SortColumn stored, bool backward) {
    const auto direction =
        stored.descending != backward ? sort::Direction::kDescending : sort::Direction::kAscending;
    return OrderKey{table.column(stored.column),
                    {direction, backward ? sort::Nulls::kFirst : sort::Nulls::kLast}};
  };
  for (int round = 0; round < 6; ++round) {
    const bool backward = round % 2 == 1;
    std::vector<OrderKey> keys{key_of(order[0], backward), key_of(order[1], backward)};
    const bool is_whole_order = round < 2;
    if (!is_whole_order) {
      keys.insert(keys.begin() + 1, OrderKey{remainder(table), random.ordering()});
      keys[0].expression = order[0].column == kTimeColumn ? hour(table) : keys[0].expression;
    }
    OrderQuery query = random_query(table, keys);
    query.settings.order.strategy =
        is_whole_order ? OrderStrategy::kMergeRuns : OrderStrategy::kOrderedPrefix;
    expect_rows(table.order_scan(query), table.expected(query));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Strategies, testing::Range<std::uint64_t>(0, 12));

}  // namespace
}  // namespace hermod::query
