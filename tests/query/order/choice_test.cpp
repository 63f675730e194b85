// Which strategy is chosen when, and how much it reads.

#include <gtest/gtest.h>

#include <random>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/order/harness.h"

namespace hermod::query {
namespace {

constexpr std::size_t kSegments = 4;
constexpr std::size_t kSegmentRows = 20'000;
constexpr std::size_t kRows = kSegments * kSegmentRows;
constexpr sort::Ordering kDescending{sort::Direction::kDescending};

enum Column : std::size_t { kTime, kCustomer, kClerk, kSkewed };

/// A row a minute, in time order. All skewed values but one are tiny beside that one.
class Orders : public TestTable {
 public:
  Orders() : TestTable({Type::kTimestamp, Type::kBigint, Type::kBigint, Type::kBigint}, {{kTime}}) {
    std::mt19937 dice(1);
    for (std::int64_t first = 0; first < std::int64_t{kRows}; first += kSegmentRows) {
      Batch rows{kSegmentRows, {Vector(Type::kTimestamp, kSegmentRows)}};
      while (rows.columns.size() <= kSkewed) {
        rows.columns.emplace_back(Type::kBigint, kSegmentRows);
      }
      for (std::int64_t row = 0; row < std::int64_t{kSegmentRows}; ++row) {
        const auto set = [&](Column column, std::int64_t value) {
          rows.columns[column].mutable_values<std::int64_t>()[row] = value;
        };
        set(kTime, (first + row) * 60'000'000'000);
        set(kCustomer, dice() % 1'000'000);
        set(kClerk, dice() % 50);
        set(kSkewed, first + row == 5 ? kMaxKey : dice() % 1'000'000);
      }
      add_segment(rows);
    }
  }
};

const TestTable& orders() {
  static const Orders table;
  return table;
}

OrderKey by(Column column, sort::Ordering ordering = {}) {
  return {orders().column(column), ordering};
}

OrderKey by_day() {
  return {make_call("date_trunc", {make_constant(Value::string("day")), orders().column(kTime)})};
}

Ordered expect_strategy(const OrderQuery& query, OrderStrategy strategy) {
  Ordered ordered = orders().order_scan(query);
  EXPECT_TRUE(ordered.used(strategy)) << ordered.description;
  EXPECT_EQ(first_difference(ordered.rows, orders().expected(query)), "") << ordered.description;
  return ordered;
}

ErrorCode failure_of(const OrderQuery& query) {
  try {
    orders().order_scan(query);
  } catch (const Error& error) {
    return error.code();
  }
  ADD_FAILURE() << "no error";
  return {};
}

TEST(Choice, FollowsTheData) {
  expect_strategy({{{by(kCustomer)}}}, OrderStrategy::kParallelSort);
  expect_strategy({{{by(kClerk)}}}, OrderStrategy::kGroupSort);
  expect_strategy({{{by(kTime, kDescending)}}}, OrderStrategy::kMergeRuns);
  expect_strategy({{{by_day(), by(kCustomer)}}}, OrderStrategy::kOrderedPrefix);
}

TEST(Choice, ASmallBudgetSpillsOrUnderPlainRefuses) {
  OrderQuery query{{{by(kCustomer)}}};
  query.settings.memory_limit = 1 << 20;
  expect_strategy(query, OrderStrategy::kExternalSort);
  query.settings.mode = PlanMode::kPlain;
  EXPECT_EQ(failure_of(query), ErrorCode::kMemoryLimit);
}

TEST(Choice, RefusesToForceWhatTheDataDoesNotAllow) {
  OrderQuery query{{{by(kCustomer)}}};
  query.settings.order.strategy = OrderStrategy::kMergeRuns;
  EXPECT_EQ(failure_of(query), ErrorCode::kBadRequest);
}

TEST(TopN, ReadsOnlyBlocksWhoseBoundsCanWin) {
  const Ordered newest =
      expect_strategy({{{by(kTime, kDescending), by(kClerk)}, 0, 10}}, OrderStrategy::kTopN);
  EXPECT_EQ(newest.segments_read, 1U);
  EXPECT_LE(newest.rows_scanned, 1024U);
  EXPECT_LT(expect_strategy({{{by(kCustomer)}, 0, 3}}, OrderStrategy::kTopN).rows_scanned,
            kRows / 4);
}

TEST(TopN, KeysThatFailOnlyOnRowsTheFilterDropsDoNotFailIt) {
  const ExpressionPtr skewed = orders().column(kSkewed);
  OrderQuery query{
      {{{make_call("+", {skewed, make_constant(Value::bigint(1))}), kDescending}}, 0, 5}};
  query.filter = make_comparison(Comparison::kLess, skewed, make_constant(Value::bigint(kMaxKey)));
  expect_strategy(query, OrderStrategy::kTopN);
}

TEST(Offset, IsSkippedByCountingSoThatLittleMemoryIsEnough) {
  for (const Column column : {kCustomer, kSkewed}) {
    OrderQuery query{{{by(column, kDescending), by(kTime)}, kRows / 2, 10}};
    query.settings.memory_limit = 1 << 20;
    expect_strategy(query, OrderStrategy::kParallelSort);
  }
}

TEST(Offset, SkipsWholeGroupsOfAnOrderedPrefix) {
  const OrderQuery query{{{by_day(), by(kCustomer)}, kRows / 2 + 3000, 2000}};
  EXPECT_LT(expect_strategy(query, OrderStrategy::kOrderedPrefix).rows_scanned, kRows * 3 / 4);
}

TEST(Offset, PastTheEndGivesNothingWhateverTheLimit) {
  const OrderQuery query{{{by(kCustomer)}, kRows, std::numeric_limits<std::uint64_t>::max()}};
  EXPECT_EQ(orders().order_scan(query).rows.row_count, 0U);
}

}  // namespace
}  // namespace hermod::query
