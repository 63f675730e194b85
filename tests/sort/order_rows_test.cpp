#include "sort/order_rows.h"

#include <gtest/gtest.h>

#include "sort/group_sort.h"
#include "sort/random_rows.h"

namespace hermod::sort {
namespace {

using Rows = std::vector<std::uint32_t>;

Rows listed(const Permutation& order) {
  return {order.begin(), order.end()};
}

Batch one_column(const std::vector<Value>& values) {
  VectorBuilder builder(values.front().type());
  for (const Value& value : values) {
    builder.add(value);
  }
  return {values.size(), {builder.finish()}};
}

Rows order_by(const Batch& rows, Ordering ordering) {
  const std::vector<SortKey> keys{{0, ordering}};
  EXPECT_EQ(listed(order_rows(rows, keys)), stable_order(rows, keys));
  return stable_order(rows, keys);
}

TEST(Ordering, PlacesNullsWhateverTheDirection) {
  const Batch rows = one_column({Value::bigint(5), Value::null(Type::kBigint), Value::bigint(7)});
  EXPECT_EQ(order_by(rows, {}), (Rows{0, 2, 1}));
  EXPECT_EQ(order_by(rows, {Direction::kDescending}), (Rows{2, 0, 1}));
  EXPECT_EQ(order_by(rows, {Direction::kAscending, Nulls::kFirst}), (Rows{1, 0, 2}));
  EXPECT_EQ(order_by(rows, {Direction::kDescending, Nulls::kFirst}), (Rows{1, 2, 0}));
}

TEST(Ordering, PutsNanLastAndTiesTheZeros) {
  using Real = std::numeric_limits<double>;
  const Batch rows =
      one_column({Value::real(Real::quiet_NaN()), Value::real(0.0), Value::real(-0.0),
                  Value::real(Real::infinity()), Value::real(-1)});
  EXPECT_EQ(order_by(rows, {}), (Rows{4, 1, 2, 3, 0}));
}

TEST(Ordering, ComparesStringsByUnsignedBytes) {
  const Batch rows = one_column({Value::string("é"), Value::string({"a\0", 2}), Value::string("a"),
                                 Value::string(""), Value::string("Z")});
  EXPECT_EQ(order_by(rows, {}), (Rows{3, 4, 2, 1, 0}));
}

TEST(OrderRows, AgreesWithStableSort) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    RandomRows random(seed);
    const std::vector<SortKey> keys = random.keys(1 + random.below(4));
    const Batch rows = random.batch(random.below(seed % 20 == 0 ? 3000 : 200), keys.size());
    const Ranks wanted = random.ranks(rows.row_count);
    ASSERT_EQ(listed(order_rows(rows, keys, {}, wanted)), stable_order(rows, keys, wanted)) << seed;
  }
}

TEST(OrderRows, MergesAnyNumberOfSortedRuns) {
  RandomRows random(1);
  const std::vector<SortKey> keys{{0}};
  for (std::size_t runs = 1; runs < 40; ++runs) {
    std::vector<Value> values;
    for (std::size_t run = 0; run < runs; ++run) {
      std::int64_t value = 0;
      for (std::size_t left = 1 + random.below(40); left > 0; --left) {
        values.push_back(Value::bigint(value += static_cast<std::int64_t>(random.below(5))));
      }
    }
    const Batch rows = one_column(values);
    ASSERT_EQ(listed(order_rows(rows, keys)), stable_order(rows, keys)) << runs;
  }
}

TEST(OrderRows, SortsAndSelectsAmongManyRowsOnSeveralThreads) {
  ThreadPool pool(3);
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    RandomRows random(seed);
    const std::vector<SortKey> keys = random.keys(2);
    const Batch rows = random.batch(140'000, keys.size());
    const Rows order = listed(order_rows(rows, keys, Workers(pool)));
    ASSERT_EQ(order.size(), rows.row_count);
    for (std::size_t rank = 1; rank < order.size(); ++rank) {
      const auto sign = compare_rows(rows, order[rank - 1], rows, order[rank], keys);
      ASSERT_TRUE(std::is_lt(sign) || (std::is_eq(sign) && order[rank - 1] < order[rank])) << seed;
    }
    EXPECT_EQ(listed(order_rows(rows, keys, Workers(pool), {70'000, 70'010})),
              Rows(&order[70'000], &order[70'010]));
    if (const auto grouped = order_rows_by_groups(rows, keys, Workers(pool))) {
      EXPECT_EQ(listed(*grouped), order);
    }
  }
}

TEST(GroupSort, AgreesWithStableSort) {
  std::size_t sorted = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    RandomRows random(seed);
    const std::vector<SortKey> keys = random.keys(1 + random.below(3));
    const Batch rows = random.batch(random.below(300), keys.size());
    if (const auto grouped = order_rows_by_groups(rows, keys)) {
      ASSERT_EQ(listed(*grouped), stable_order(rows, keys)) << seed;
      const Permutation alike = order_rows_by_groups(rows, keys, {}, TiedRows::kAlike).value();
      for (std::size_t place = 0; place < rows.row_count; ++place) {
        ASSERT_TRUE(std::is_eq(compare_rows(rows, alike[place], rows, (*grouped)[place], keys)))
            << seed;
      }
      ++sorted;
    }
  }
  EXPECT_GT(sorted, 100U);
}

TEST(GroupSort, GivesUpOnTooManyGroups) {
  const Batch numbers = RandomRows(0).batch(kMaxSortGroups + 1, 0);
  EXPECT_FALSE(order_rows_by_groups(numbers, std::vector<SortKey>{{0}}));
}

}  // namespace
}  // namespace hermod::sort
