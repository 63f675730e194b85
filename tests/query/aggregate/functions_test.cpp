#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "base/error.h"
#include "harness.h"

namespace hermod::query {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Table table_of(const std::vector<Value>& values, std::size_t batch_rows = 1024) {
  Table table{.types = {values.front().type()}};
  std::vector<Row> rows;
  for (const Value& value : values) {
    rows.push_back({value});
  }
  table.add_flat(rows, batch_rows);
  return table;
}

Value total(const Table& table, const AggregateCall& call,
            const QuerySettings& settings = parallel_settings()) {
  return aggregate(table, {.calls = {call}}, settings).at(0).at(0);
}

Value total(std::string_view name, const std::vector<Value>& values) {
  const Table table = table_of(values);
  return total(table, table.call(name, {0}));
}

TEST(Sum, OverflowsOnlyIfTheFinalTotalDoes) {
  std::vector<std::int64_t> terms = {kMinKey, kMinKey, 5, kMaxKey, kMaxKey};
  do {
    Table table{.types = {Type::kBigint, Type::kBigint}};
    std::vector<Row> rows;
    for (const std::int64_t term : terms) {
      rows.push_back({Value::bigint(0), Value::bigint(term)});
      rows.push_back({Value::bigint(1), Value::bigint(term)});
    }
    table.add_flat(rows, 4);
    const AggregateCall sum = table.call("sum", {1});
    EXPECT_EQ(total(table, sum), Value::bigint(6));
    EXPECT_EQ(aggregate(table, {.keys = {table.column(0)}, .calls = {sum}})[1][1],
              Value::bigint(3));
  } while (std::ranges::next_permutation(terms).found);

  const auto overflows = ThrowsMessage<Error>(HasSubstr("sum(c0) overflows BIGINT"));
  EXPECT_THAT([] { total("sum", {Value::bigint(kMaxKey), Value::bigint(1)}); }, overflows);
  EXPECT_THAT([] { total("sum", {Value::bigint(kMinKey), Value::bigint(-1)}); }, overflows);
  EXPECT_THAT([] { total("sum", std::vector(4, Value::bigint(kMinKey))); }, overflows);
}

TEST(Aggregates, KeepEveryDigitOfIntegersAndTimes) {
  constexpr std::int64_t kOdd = 9007199254740993;
  EXPECT_EQ(total("max", {Value::bigint(kOdd - 1), Value::bigint(kOdd)}), Value::bigint(kOdd));
  EXPECT_EQ(total("sum", {Value::bigint(kOdd - 1), Value::bigint(1)}), Value::bigint(kOdd));
  const std::vector times = {Value::timestamp(kMaxKey - 2), Value::timestamp(kMaxKey)};
  EXPECT_EQ(total("avg", times), Value::timestamp(kMaxKey - 1));
  EXPECT_EQ(total("median", times), Value::timestamp(kMaxKey - 1));
}

TEST(Aggregates, HoldNanGreatestAndBothZerosEqual) {
  const Value nan = Value::real(std::numeric_limits<double>::quiet_NaN());
  for (std::size_t place = 0; place < 9; ++place) {
    std::vector values(9, Value::real(2));
    values[place] = nan;
    values[(place + 4) % 9] = Value::real(-1);
    EXPECT_EQ(total("max", values), nan);
    EXPECT_EQ(total("min", values), Value::real(-1));
  }
  const Table table =
      table_of({Value::real(0.0), Value::real(-0.0), nan, Value::real(-nan.as_double())});
  EXPECT_EQ(total(table, table.call("count", {0}, Duplicates::kDropped)), Value::bigint(2));
}

TEST(Variance, IsAccurateForLargeCloseValues) {
  const std::vector values = {Value::real(1e12 + 1), Value::real(1e12 + 2), Value::real(1e12 + 3)};
  EXPECT_EQ(total("variance", values), Value::real(1));
  EXPECT_EQ(total("stddev", std::vector(7, Value::real(0.1))), Value::real(0));
}

TEST(Sketches, AreCloseAndDoNotDependOnOrderOrWorkers) {
  constexpr int kValues = 40'000;
  std::vector<Value> values;
  for (int value = 0; value < kValues; ++value) {
    values.push_back(Value::bigint(value));
  }
  const Table rising = table_of(values);
  std::ranges::shuffle(values, std::mt19937(1));
  const Table shuffled = table_of(values);

  const AggregateCall count = rising.call("approx_count_distinct", {0});
  EXPECT_NEAR(total(rising, count).slot(), kValues, kValues * 0.03);
  EXPECT_EQ(total(shuffled, count), total(rising, count, {}));
  const AggregateCall quantile = rising.quantile("approx_quantile", 0, 0.99);
  EXPECT_NEAR(total(rising, quantile).slot(), kValues * 0.99, kValues * 0.005);
  EXPECT_EQ(total(shuffled, quantile), total(rising, quantile, {}));

  values.resize(700);
  EXPECT_NEAR(total("approx_count_distinct", values).slot(), 700, 700 * 0.03);
}

TEST(AggregateCall, NamesWhatIsWrong) {
  const Table table{.types = {Type::kVarchar, Type::kDouble}};
  EXPECT_THAT([&] { table.call("sum", {0}); }, ThrowsMessage<Error>(HasSubstr("c0 is VARCHAR")));
  EXPECT_THAT([&] { table.call("sum", {}); }, ThrowsMessage<Error>(HasSubstr("write sum(x)")));
  EXPECT_THAT([&] { table.call("arg_max", {0}); }, ThrowsMessage<Error>(HasSubstr("2 arguments")));
  const auto bad_fraction = ThrowsMessage<Error>(HasSubstr("a constant from 0 to 1"));
  EXPECT_THAT([&] { table.quantile("quantile_cont", 1, 99); }, bad_fraction);
  EXPECT_THAT([&] { table.call("quantile_cont", {1, 1}); }, bad_fraction);
}

TEST(AggregateCall, IsTheSameUnderAnotherName) {
  const Table table{.types = {Type::kDouble}};
  EXPECT_TRUE(same_call(table.call("AVG", {0}), table.call("average", {0})));
  EXPECT_TRUE(same_call(table.call("median", {0}), table.quantile("quantile_cont", 0, 0.5)));
  EXPECT_FALSE(same_call(table.call("median", {0}), table.quantile("quantile_cont", 0, 0.6)));
  EXPECT_FALSE(same_call(table.call("sum", {0}), table.call("sum", {0}, Duplicates::kDropped)));
}

}  // namespace
}  // namespace hermod::query
