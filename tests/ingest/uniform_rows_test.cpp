// Holds the column-wise path for runs of alike rows against the one that takes a row at a time.

#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include <random>

#include "base/conversion.h"
#include "ingest/row/short_numbers.h"
#include "ingest/test_database.h"

namespace hermod::ingest::test {
namespace {

constexpr int kUniformSeeds = 24;
constexpr int kUniformRows = 400;
const Lines kNames = {"id", "ts", "count", "price", "ok", "name"};

class RandomRows {
 public:
  explicit RandomRows(int seed) : random_(seed), odd_one_in_(seed % 2 == 0 ? 12 : 400) {}

  /// A value for each of kNames, as JSON spells it.
  Lines next() {
    Lines row = {std::to_string(++id_),
                 fmt::format("\"2026-03-01T12:{:02}:00.{}Z\"", below(60), below(1000)),
                 std::to_string(random_() >> (1 + below(63))),
                 fmt::format("{}.{}", below(1'000'000), below(1000)),
                 below(2) == 0 ? "true" : "false",
                 fmt::format("\"{}\"", std::string(below(70), static_cast<char>('a' + below(26))))};
    for (std::string& value : row) {
      value = below(odd_one_in_) == 0 ? odd_value() : value;
    }
    return row;
  }

 private:
  std::uint64_t below(std::uint64_t bound) { return random_() % bound; }

  std::string odd_value() {
    static const Lines kOdd = {
        "null",  "\"\"", "\"12\"",  "\"007\"", "007", "-0",   "-5",
        "1.0",   "1.",   "1e3",     "0.5",     "-",   "TRUE", "true",
        "\"é\"", "[1]",  "\"\\n\"", "\" \"",   "{}",  "nul",  "9007199254740993"};
    return kOdd[below(kOdd.size())];
  }

  std::mt19937_64 random_;
  std::uint64_t odd_one_in_;
  int id_ = 0;
};

/// All that a write leaves to be seen. The seed decides what kind of table it goes to.
Lines outcome_of(int seed, const std::string& body, const Settings& settings) {
  TestDatabase database;
  if (seed % 3 > 0) {
    database.declare("t", fmt::format("id BIGINT{}, ts TIMESTAMP, count BIGINT, price DOUBLE, ok "
                                      "BOOLEAN, name VARCHAR REQUIRED",
                                      seed % 3 == 2 ? " KEY" : ""));
  }
  const WriteReply reply = database.write("t", body, settings);
  EXPECT_GT(reply.accepted, kUniformRows / 2);
  Lines outcome = database.rows("t");
  outcome.push_back(database.header("t"));
  for (const RowError& error : reply.errors) {
    outcome.push_back(fmt::format("{}: {}", error.line, error.message));
  }
  outcome.insert(outcome.end(), reply.warnings.begin(), reply.warnings.end());
  return outcome;
}

TEST(UniformRows, JsonLinesOfOneShapeAreReadAsByTheParser) {
  for (int seed = 0; seed < kUniformSeeds; ++seed) {
    RandomRows rows(seed);
    const char* line_end = seed % 4 == 0 ? "\r\n" : "\n";
    std::string alike;
    std::string spaced;  // No shape is learnt from a line with a space after it.
    for (int count = 0; count < kUniformRows; ++count) {
      const Lines row = rows.next();
      const std::string line = fmt::format(
          R"({{"id":{},"ts": {},"count":{},"price":{},"ok":{},"a long nested key":{{"b":{}}},"name":{}}})",
          row[0], row[1], row[2], row[3], row[4], count, row[5]);
      alike += line + line_end;
      spaced += line + " " + line_end;
    }
    ASSERT_EQ(outcome_of(seed, alike, {}), outcome_of(seed, spaced, {})) << "seed " << seed;
  }
}

TEST(UniformRows, BareCsvRecordsAreReadAsOthersAre) {
  const Settings settings = {{"format", "csv"}, {"separator", ","}, {"header", "1"}};
  for (int seed = 0; seed < kUniformSeeds; ++seed) {
    RandomRows rows(seed);
    std::string bare = absl::StrJoin(kNames, ",") + "\n";
    std::string ragged = bare;  // A quote and a surplus cell each rule out one shortcut.
    for (int count = 0; count < kUniformRows; ++count) {
      Lines row = rows.next();
      for (std::string& cell : row) {
        std::erase(cell, '"');
      }
      bare += absl::StrJoin(row, ",") + "\n";
      row[0] = '"' + row[0] + '"';
      ragged += absl::StrJoin(row, ",") + ",\n";
    }
    ASSERT_EQ(outcome_of(seed, bare, settings), outcome_of(seed, ragged, settings))
        << "seed " << seed;
  }
}

TEST(ShortNumbers, AgreeWithTheGeneralParsersOrGiveNothing) {
  constexpr std::string_view kLetters = "01234567890123456789012345678900.-/:e \xb0";
  std::mt19937_64 random(1);
  int integers = 0;
  int doubles = 0;
  for (int round = 0; round < 100'000; ++round) {
    Bytes bytes(24);
    for (char& letter : bytes) {
      letter = kLetters[random() % kLetters.size()];
    }
    const std::string_view text(bytes.data(), random() % 20);
    if (const auto integer = parse_short_bigint(text)) {
      ++integers;
      ASSERT_EQ(integer, parse_bigint(text)) << text;
    }
    if (const auto number = parse_short_double(text)) {
      ++doubles;
      ASSERT_EQ(number, parse_double(text)) << text;
    }
  }
  EXPECT_GT(integers, 5000);
  EXPECT_GT(doubles, 5000);
}

}  // namespace
}  // namespace hermod::ingest::test
