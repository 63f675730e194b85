#include <gmock/gmock.h>

#include "base/error.h"
#include "index/sample.h"

namespace hermod::index::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

enum Column : ColumnId { kKey, kNumber, kLabel, kHexId, kUuid, kUrl, kMessage, kNever };

const std::vector<Type> kTypes = {Type::kBigint,  Type::kDouble,  Type::kVarchar, Type::kVarchar,
                                  Type::kVarchar, Type::kVarchar, Type::kText,    Type::kBoolean};

Rows draw_rows(std::size_t count, Dice& dice) {
  const auto number = draw_numbers(Type::kDouble, dice);
  const auto sometimes = [&](const std::string& text, Type type) {
    return dice() % 20 == 0 ? Value::null(type) : Value::string(text, type);
  };
  Rows rows;
  for (std::size_t row = 0; row < count; ++row) {
    const std::uint64_t id = dice();
    rows.push_back({
        dice() % 50 == 0 ? Value::null(Type::kBigint) : Value::bigint(dice() % 3000),
        number(row),
        sometimes(std::string(dice() % 20, 'a') + std::string(dice() % 3, '\0'), Type::kVarchar),
        Value::string(fmt::format("{:016x}{:016x}", id, dice())),
        Value::string(fmt::format("{:08x}-0000-4000-a000-{:012x}", id >> 32, dice() >> 16)),
        sometimes(fmt::format("/item/{}", id), Type::kVarchar),
        sometimes(fmt::format("Order {} of {:x}{:x} shipped", id % 40, id, dice()), Type::kText),
        Value::null(Type::kBoolean),
    });
  }
  return rows;
}

void expect_keys_fall(const Rows& rows) {
  const auto rank = [](const Row& row) { return row[kKey].is_null() ? 1 : -row[kKey].slot(); };
  EXPECT_TRUE(std::is_sorted(rows.begin(), rows.end(), [&](const Row& left, const Row& right) {
    return rank(left) < rank(right);
  }));
}

TEST(Segment, HoldsNumbersOfEveryShapeBitForBit) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Workshop workshop({Type::kBigint, Type::kDouble});
    const auto integer = draw_numbers(Type::kBigint, dice);
    const auto real = draw_numbers(Type::kDouble, dice);
    Rows rows(std::array{1, 33, 1023, 1024, 1025, 2500}[seed % 6]);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row] = {integer(row), real(row)};
    }
    const Sample sample = workshop.build(rows);
    ASSERT_TRUE(sample.rows == rows);
    expect_same_rows(sample, workshop.schema, dice);
  }
}

TEST(Segment, ChoosesEachColumnsLayoutFromItsData) {
  Dice dice(1);
  Workshop workshop(kTypes);
  workshop.order = {{kKey, true}};
  const Sample sample = workshop.build(draw_rows(6000, dice));
  std::vector<Layout> layouts;
  for (ColumnId id = 0; id < kTypes.size(); ++id) {
    layouts.push_back(sample.segment->summary(id, kTypes[id]).layout);
  }
  EXPECT_THAT(layouts,
              ElementsAre(Layout::kNumbers, Layout::kNumbers, Layout::kLabels, Layout::kStored,
                          Layout::kStored, Layout::kStored, Layout::kStored, Layout::kAbsent));
  expect_keys_fall(sample.rows);
  expect_same_rows(sample, workshop.schema, dice);
}

TEST(Segment, ARisingSeriesAndARareColumnTakeAlmostNoRoom) {
  Workshop workshop({Type::kTimestamp, Type::kBigint});
  Rows rows(100'000, {Value(), Value::null(Type::kBigint)});
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row][0] = Value::timestamp(static_cast<std::int64_t>(row) * 1'000'000'000);
  }
  rows[77'777][1] = Value::bigint(5);
  EXPECT_LT(workshop.build(rows).segment->file()->file_size(), 5500);
}

TEST(Merge, KeepsTheLiveRowsInOrderWhateverTheInputsLayouts) {
  const std::vector<std::vector<std::size_t>> shapes = {
      {1, 1}, {2500, 2500}, {5000, 40, 1}, {4500, 3000, 3000}};
  for (std::uint64_t seed = 0; seed < 2 * shapes.size(); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Workshop workshop(kTypes);
    std::vector<Sample> samples;
    std::vector<RowSet> deleted;
    for (const std::size_t count : shapes[seed / 2]) {
      samples.push_back(workshop.build(draw_rows(count, dice)));
      // Every input but the first is in the order of the result already.
      workshop.order = {{kKey, true}};
      RowSet& dropped = deleted.emplace_back();
      while (seed % 2 == 1 && dropped.size() < count / 3) {
        dropped.insert(dice() % count);
      }
    }
    const Sample merged = workshop.merge(samples, deleted);
    expect_keys_fall(merged.rows);
    expect_same_rows(merged, workshop.schema, dice);
  }
}

TEST(Merge, PointsIntoLargeTextFilesAndRewritesThoseWithDeletedRows) {
  Dice dice(2);
  Workshop workshop(kTypes);
  workshop.order = {{kKey, false}};
  const std::vector<Sample> samples = {workshop.build(draw_rows(5000, dice)),
                                       workshop.build(draw_rows(5000, dice))};
  const Sample kept = workshop.merge(samples, {{}, {}});
  EXPECT_THAT(kept.segment->text_file_ids(), ElementsAre(1, 2));
  expect_same_rows(kept, workshop.schema, dice);

  RowSet one_row;
  one_row.insert(7);
  const Sample purged = workshop.merge(samples, {{}, one_row});
  EXPECT_THAT(purged.segment->text_file_ids(), ElementsAre(1, 4));
  expect_same_rows(purged, workshop.schema, dice);
}

TEST(Merge, LeavesNoTermOfADeletedRow) {
  Workshop workshop({Type::kVarchar, Type::kText});
  const auto row = [](const std::string& text) {
    return Row{Value::string(text), Value::string(text, Type::kText)};
  };
  const Sample sample = workshop.build({row("public"), row("secret")});
  ASSERT_THAT(std::string(sample.segment->file()->bytes_in_memory()), HasSubstr("secret"));
  RowSet deleted;
  deleted.insert(1);
  const Sample merged = workshop.merge({sample}, {deleted});
  EXPECT_THAT(std::string(merged.segment->file()->bytes_in_memory()), Not(HasSubstr("secret")));
}

TEST(Merge, ReadsIntegersAsDoublesOnceTheirColumnHasWidened) {
  Dice dice(3);
  Workshop workshop({Type::kBigint});
  Sample old = workshop.build({{Value::bigint(-3)}, {Value::bigint(std::int64_t{1} << 60)}});
  workshop.schema.widen(0);
  old.rows = {{Value::real(-3)}, {Value::real(0x1p60)}};
  expect_same_rows(old, workshop.schema, dice);
  EXPECT_EQ(old.segment->summary(0, Type::kDouble).keys.min, key_of_double(-3));
  const Sample merged = workshop.merge({old, workshop.build({{Value::real(1.5)}})}, {{}, {}});
  expect_same_rows(merged, workshop.schema, dice);
}

TEST(RowSet, ACopyDoesNotSeeLaterChangesAndSurvivesStorage) {
  RowSet rows;
  EXPECT_TRUE(rows.insert(5));
  EXPECT_FALSE(rows.insert(5));
  rows.insert(3'000'000);
  const RowSet copy = rows;
  rows.insert(6);
  const auto members = [](const RowSet& set) {
    std::vector<RowNumber> listed;
    set.for_each([&](RowNumber row) { listed.push_back(row); });
    return listed;
  };
  EXPECT_THAT(members(copy), ElementsAre(5, 3'000'000));
  EXPECT_THAT(members(RowSet::parse(rows.serialize())), ElementsAre(5, 6, 3'000'000));
  EXPECT_THROW(RowSet::parse("nonsense"), Error);
}

}  // namespace
}  // namespace hermod::index::test
