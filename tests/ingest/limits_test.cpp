#include "ingest/limits.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "ingest/splitter.h"
#include "ingest/test_database.h"

namespace hermod::ingest::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string repeated(std::string_view text, std::size_t times) {
  std::string out;
  for (; times > 0; --times) {
    out += text;
  }
  return out;
}

class LimitsTest : public testing::Test {
 protected:
  /// As "2 accepted; line 1: why".
  std::string outcome(const std::string& body, const Settings& settings = {}) {
    const WriteReply reply = database_.write("t", body, settings);
    std::string text = fmt::format("{} accepted", reply.accepted);
    for (const RowError& error : reply.errors) {
      text += fmt::format("; line {}: {}", error.line, error.message);
    }
    return text;
  }

  TestDatabase database_;
};

TEST_F(LimitsTest, ABody) {
  EXPECT_THAT(failure_of([&] { outcome(std::string(kMaxBodyBytes + 1, ' ')); }),
              testing::AllOf(testing::StartsWith("too_large"), HasSubstr("100 MiB")));
  EXPECT_EQ(database_.get().find_table("t"), nullptr);
}

TEST_F(LimitsTest, ARowInEachFormat) {
  const std::string longest(kMaxRowBytes, 'x');
  const std::string refusal = "1 accepted; line 2: the row is past the limit of 16 MiB";
  EXPECT_EQ(outcome("\n{\"s\":\"" + longest + "\"}\n{}"), refusal);
  EXPECT_EQ(outcome("s\nx" + longest + "\ny", {{"format", "csv"}}), refusal);
  EXPECT_EQ(outcome("\nx" + longest + "\ny", {{"format", "text"}}), refusal);
  EXPECT_EQ(outcome("\ns=" + longest + "\ns=y", {{"format", "logfmt"}}), refusal);
  EXPECT_EQ(outcome(longest, {{"format", "text"}}), "1 accepted");
}

TEST_F(LimitsTest, NestingOfObjectsAndOfArrays) {
  const auto objects = [](int depth) {
    return repeated(R"({"a":)", depth) + "1" + repeated("}", depth);
  };
  const auto arrays = [](int depth) {
    return R"({"b":)" + repeated("[", depth - 1) + repeated("]", depth - 1) + "}";
  };
  EXPECT_EQ(outcome(objects(kMaxNesting) + "\n" + arrays(kMaxNesting)), "2 accepted");
  for (const int depth : {kMaxNesting + 1, 100'000}) {
    for (const std::string& row : {objects(depth), arrays(depth)}) {
      EXPECT_EQ(outcome(row + "\n{}"),
                "1 accepted; line 1: the JSON is nested past the limit of 100 levels");
    }
  }
}

TEST_F(LimitsTest, AName) {
  const std::string longest(kMaxNameBytes, 'k');
  EXPECT_EQ(outcome("{\"" + longest + "\": 1}"), "1 accepted");
  EXPECT_THAT(outcome("{\"" + longest + "\": {\"k\": 1}}"), HasSubstr("limit of 1024 bytes"));
  EXPECT_THAT(failure_of([&] {
                outcome("k" + longest + "\n1", {{"format", "csv"}});
              }),
              HasSubstr("1024 bytes"));
}

TEST_F(LimitsTest, FieldsPastTheLastColumnAreKeptAsJson) {
  constexpr int kRows = 100'000;
  std::string body;
  for (int n = 0; n < kRows; ++n) {
    body += fmt::format(R"({{"item": {{"{0}": {0}}}}})", n) + '\n';
  }
  EXPECT_THAT(database_.write("t", body).warnings, ElementsAre(HasSubstr("2000 columns")));
  EXPECT_EQ(outcome(R"({"item.0": "unfit", "a": "\"", "a": [1], "_extra": "mine", "z": null})"),
            "1 accepted");
  EXPECT_EQ(outcome("b,c\n1,\n", {{"format", "csv"}}), "1 accepted");
  database_.crash();
  database_.get().table("t")->optimize();

  const Lines extras = database_.values("t", "_extra");
  EXPECT_EQ(extras.size(), kRows + 2);
  EXPECT_EQ(std::count(extras.begin(), extras.end(), "NULL"), kMaxColumns);
  for (const char* kept :
       {R"({"item.99999":99999})", R"({"a":[1],"_extra":"mine"})", R"({"b":"1"})"}) {
    EXPECT_TRUE(std::binary_search(extras.begin(), extras.end(), kept)) << kept;
  }
  EXPECT_EQ(database_.values("t", "item.0__text").back(), "unfit");
}

TEST_F(LimitsTest, AFloodOfRejectsIsCountedAndKeptButListedInPart) {
  constexpr std::size_t kRows = 150'000;
  const WriteReply reply = database_.write("t", repeated("x\n", kRows));
  EXPECT_EQ(reply.rejected, kRows);
  EXPECT_EQ(reply.errors.size(), kMaxReportedErrors);
  std::size_t kept = 0;
  for (const std::string& raw : database_.values("_rejects", "raw")) {
    kept += std::count(raw.begin(), raw.end(), 'x');
  }
  EXPECT_EQ(kept, kRows);
}

TEST_F(LimitsTest, AnUnfitValueIsKeptHoweverLateItComes) {
  const std::string ones = repeated("{\"v\":1}\n", 50'000);
  outcome(ones);
  outcome(ones + "{\"v\":\"0042\"}\n{\"v\":\"\"}\n");
  Lines rows = database_.rows("t");
  EXPECT_EQ(std::erase(rows, "1 | NULL"), 100'000);
  EXPECT_THAT(rows, ElementsAre("NULL | ''", "NULL | 0042"));
}

TEST_F(LimitsTest, AStreamWithNoLineEndIsNotHeldForEver) {
  Splitter splitter({.format = Format::kText}, 4 << 20, [](const Piece& /*piece*/) {});
  const std::string megabyte(1 << 20, 'x');
  EXPECT_THAT(failure_of([&] {
                splitter.feed("first\n");
                for (int count = 0; count < 100; ++count) {
                  splitter.feed(megabyte);
                }
              }),
              HasSubstr("line 2 is past the limit of 16 MiB"));
}

}  // namespace
}  // namespace hermod::ingest::test
