#include "index/predicate.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/letter_case.h"
#include "index/sample.h"

namespace hermod::index::test {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Holds a predicate against a plain test of the first column, on blocks in any order and with
/// few or many rows in question.
void expect_matches(const Sample& sample, const PredicatePtr& predicate,
                    const std::function<bool(const Value&)>& test, Dice& dice) {
  std::vector<BlockNumber> blocks(sample.segment->block_count());
  std::iota(blocks.begin(), blocks.end(), 0);
  if (dice() % 2 == 0) {
    std::shuffle(blocks.begin(), blocks.end(), dice);
  }
  const auto matcher = predicate->open();
  for (const BlockNumber block : blocks) {
    const std::uint64_t one_in = std::array{1, 1, 3, 100}[dice() % 4];
    RowMask rows;
    RowMask wanted;
    for (std::uint32_t row = 0; row < sample.segment->rows_in(block); row += 1 + dice() % one_in) {
      rows.set(row);
      const Value& value = sample.rows[block * kBlockRows + row][0];
      if (!value.is_null() && test(value)) {
        wanted.set(row);
      }
    }
    ASSERT_TRUE(wanted.empty() || predicate->candidates.contains(block)) << "block " << block;
    matcher->keep_matches(block, rows);
    ASSERT_EQ(rows.words, wanted.words) << "block " << block;
  }
}

template <typename Draw>
Rows column_of(std::size_t count, Draw&& draw) {
  Rows rows;
  for (std::size_t row = 0; row < count; ++row) {
    rows.push_back({draw(row)});
  }
  return rows;
}

TEST(Predicate, KeysAgreeWithAScan) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const Type type = seed % 3 == 0 ? Type::kDouble : Type::kBigint;
    const Sample sample = Workshop({type}).build(column_of(8500, draw_numbers(type, dice)));
    const auto key_of = [&](const Value& value) { return key_of_slot(type, value.slot()); };
    const auto some_key = [&]() -> OrderedKey {
      return key_of(sample.rows[dice() % 8500][0]) ^ (dice() % 4 / 3);
    };

    const OrderedKey key = some_key();
    for (const KeyRange range : {KeyRange{key, key}, {key, some_key()}, {kMinKey, key}}) {
      expect_matches(
          sample, key_in_range(*sample.segment, 0, type, range),
          [&](const Value& value) { return range.contains(key_of(value)); }, dice);
    }
    std::vector<OrderedKey> keys(dice() % 12);
    std::generate(keys.begin(), keys.end(), some_key);
    const auto in_keys = [&](const Value& value) {
      return std::find(keys.begin(), keys.end(), key_of(value)) != keys.end();
    };
    const Segment& segment = *sample.segment;
    const PredicatePtr in_set = key_in_set(segment, 0, type, keys);
    expect_matches(sample, in_set, in_keys, dice);
    expect_matches(sample, all_of(segment, {has_value(segment, 0), negate(segment, in_set)}),
                   std::not_fn(in_keys), dice);
  }
}

TEST(Predicate, ARareValueRulesOutMostBlocks) {
  Dice dice(1);
  Workshop workshop({Type::kBigint, Type::kVarchar, Type::kVarchar, Type::kText});
  Rows rows;
  for (std::size_t row = 0; row < 40 * kBlockRows; ++row) {
    rows.push_back({Value::bigint(dice() % 10'000'000),
                    Value::string(row == 9999 ? "FATAL" : std::array{"DEBUG", "INFO"}[row % 2]),
                    Value::string(std::to_string(dice())),
                    Value::string(row == 9999 ? "a deadlock" : "fine", Type::kText)});
  }
  const Sample sample = workshop.build(rows);
  const Segment& segment = *sample.segment;
  const Row& needle = rows[9999];
  for (const PredicatePtr& predicate : {
           key_in_set(segment, 0, Type::kBigint, {needle[0].slot()}),
           string_in_set(segment, 1, std::array{needle[1].as_string()}),
           string_in_set(segment, 2, std::array{needle[2].as_string()}),
           search(segment, std::array{ColumnId{3}}, SearchQuery::parse("deadlock")),
           contains(segment, 3, "eadlo", LetterCase::kExact),
       }) {
    EXPECT_TRUE(predicate->candidates.contains(9999 / kBlockRows));
    EXPECT_LE(predicate->candidates.size(), 5);
  }
}

class Strings : public ::testing::TestWithParam<Type> {
 protected:
  std::string word() {
    static const std::array<std::string, 14> kWords = {
        "disk", "Disk", "DISK", "diskFull", "full", "échec", "ÉCHEC",
        "10",   "0",    "1",    "数",       "据库", "a",     std::string(70, 'x')};
    // Skewed, so that postings come as bitmaps, as packed gaps and as short lists.
    const std::size_t limit = 1 + dice() % kWords.size();
    return dice() % 30 == 0 ? fmt::format("disk{}", dice() % 300) : kWords[dice() % limit];
  }

  std::string text(std::size_t words) {
    std::string joined;
    for (std::size_t count = 0; count < words; ++count) {
      joined += word() + std::array{" ", " ", ".", ": "}[dice() % 4];
    }
    return joined;
  }

  /// Merged, so that remapped postings and labels are what is tested.
  Sample make_sample() {
    Workshop workshop({GetParam(), Type::kBigint});
    workshop.order = {{1, false}};
    std::vector<Sample> parts;
    for (const std::size_t count : {2600, 700}) {
      Rows rows;
      while (rows.size() < count) {
        const Value value = Value::string(text(dice() % 4), GetParam());
        rows.push_back(
            {dice() % 10 == 0 ? Value::null(GetParam()) : value, Value::bigint(dice() % 1000)});
      }
      parts.push_back(workshop.build(rows));
    }
    RowSet deleted;
    deleted.insert(0, RowMask::first(100));
    return workshop.merge(parts, {deleted, {}});
  }

  Dice dice{7};
  Sample sample = make_sample();
  const Segment& segment = *sample.segment;
};

TEST_P(Strings, SearchAgreesWithThePlainMeaning) {
  for (int round = 0; round < 40; ++round) {
    const auto term = [&] {
      const std::array terms = {word(), word() + "*", '"' + text(2) + '"',
                                '"' + word() + " dis\"*"};
      return std::string(dice() % 5 == 0 ? "-" : "") + terms[dice() % terms.size()];
    };
    const std::array shapes = {term(), term() + " " + term(), term() + " OR " + term()};
    const std::string& expression = shapes[round % shapes.size()];
    SCOPED_TRACE(expression);
    const SearchQuery query = SearchQuery::parse(expression);
    const auto test = [&](const Value& value) {
      return query.matches(std::array{std::string_view(value.as_string())});
    };
    expect_matches(sample, search(segment, std::array{ColumnId{0}}, query), test, dice);
  }
}

TEST_P(Strings, SubstringsAgreeWithAScan) {
  for (const std::string piece : {"", " ", "isk", "skF", "ISK", "sk fu", "k: 10.", "É", "chec d",
                                  "k1", "数.据", "库", "xx d", "a a", "nowhere"}) {
    SCOPED_TRACE(piece);
    const auto exact = [&](const Value& value) {
      return value.as_string().find(piece) != std::string::npos;
    };
    const auto any_case = [&](const Value& value) {
      return folded(value.as_string()).find(folded(piece)) != std::string::npos;
    };
    expect_matches(sample, contains(segment, 0, piece, LetterCase::kExact), exact, dice);
    expect_matches(sample, contains(segment, 0, piece, LetterCase::kIgnored), any_case, dice);
  }
}

TEST_P(Strings, RangesAndSetsAgreeWithAScan) {
  for (int round = 0; round < 20; ++round) {
    std::vector<std::string> values(1 + round % 7);
    std::generate(values.begin(), values.end(), [&] { return text(dice() % 3); });
    const auto in_set = [&](const Value& value) {
      return std::find(values.begin(), values.end(), value.as_string()) != values.end();
    };
    expect_matches(sample, string_in_set(segment, 0, values), in_set, dice);

    const StringRange range{text(1), round % 4 == 0 ? std::nullopt : std::optional(text(2))};
    const auto in_range = [&](const Value& value) {
      return value.as_string() >= range.lower && (!range.upper || value.as_string() < *range.upper);
    };
    expect_matches(sample, string_in_range(segment, 0, range), in_range, dice);
  }
}

INSTANTIATE_TEST_SUITE_P(Predicate, Strings, ::testing::Values(Type::kVarchar, Type::kText));

bool finds(std::string_view expression, std::string_view text) {
  return SearchQuery::parse(expression).matches({&text, 1});
}

TEST(SearchQuery, HasTheDocumentedMeaning) {
  EXPECT_TRUE(finds("10.0.0.1", "from 10.0.0.1:80"));
  EXPECT_FALSE(finds("10.0.0.1", "from 10.0.0.12"));
  EXPECT_FALSE(finds("10.0.0.1", "from 1.0.0.10"));
  EXPECT_TRUE(finds("数据库", "连接数据库失败"));
  EXPECT_FALSE(finds("库据数", "连接数据库失败"));
  EXPECT_TRUE(finds("diskfull échec", "DiskFull ÉCHEC"));
  EXPECT_TRUE(finds("ΟΔΟΣ", "οδος"));
  EXPECT_TRUE(finds("timeout -retry (db OR cach*)", "Cache timeout"));
  EXPECT_FALSE(finds("timeout -retry (db OR cach*)", "db timeout, retry"));
  EXPECT_TRUE(finds("a AND NOT b", "a c"));
  EXPECT_TRUE(finds("a -> b --force", "b, a: force"));
  EXPECT_FALSE(finds("***", "anything"));
}

TEST(SearchQuery, NamesWhatIsWrong) {
  const auto refuses = [](const std::string& expression, const std::string& message) {
    EXPECT_THAT([&] { SearchQuery::parse(expression); }, ThrowsMessage<Error>(HasSubstr(message)));
  };
  refuses("a \"b c", "character 3: this quote is never closed");
  refuses("(a OR b", "character 1: this ( is never closed");
  refuses("a)", "this ) has no (");
  refuses("a OR", "OR needs a term after it");
  refuses("OR a", "OR needs a term before it");
  refuses(std::string(100'000, '('), "nested more than 200 deep");
}

}  // namespace
}  // namespace hermod::index::test
