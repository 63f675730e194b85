#include "base/time.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ctime>
#include <random>

#include "base/error.h"
#include "base/time_format.h"
#include "base/time_parser.h"
#include "base/time_unit.h"

namespace hermod {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

std::string shown(ParsedTime parsed) {
  constexpr std::array kFailures = {"", "no time", "ambiguous", "out of range"};
  return parsed.ok() ? format_time(parsed.time) : kFailures[static_cast<int>(parsed.status)];
}

Timestamp at(std::string_view text) {
  return parse_time(text).time;
}

TEST(TimeParser, SpellingsOfOneInstant) {
  for (const char* text : {"2026-03-01T12:00:00Z",
                           "2026-03-01 12:00:00",
                           "2026-03-01t12:00:00z",
                           " 2026-03-01T12:00 ",
                           "2026-03-01 12:00:00,000",
                           "2026-03-01T13:00:00+01:00",
                           "2026-03-01T13:00:00+01",
                           "2026-03-01T06:30:00-0530",
                           "2026-03-01 12:00:00 UTC",
                           "2026-03-01 13:00:00 +0100 CET",
                           "2026/3/1 12:00 PM",
                           "20260301T120000Z",
                           "01/Mar/2026:13:00:00 +0100",
                           "Sun, 01 Mar 2026 12:00:00 GMT",
                           "Sun, 1 Mar 2026 07:00:00 -0500 (EST)",
                           "Sun Mar 01 12:00:00 +0000 2026",
                           "March 1, 2026 12:00",
                           "1772366400",
                           "1772366400000",
                           "1772366400000000",
                           "1772366400000000000",
                           "1.7723664e9"}) {
    EXPECT_EQ(shown(TimeParser().parse(text)), "2026-03-01T12:00:00Z") << text;
  }
}

TEST(TimeParser, Edges) {
  for (const auto& [text, wanted] :
       Pairs{{"2024-02-29", "2024-02-29T00:00:00Z"},
             {"2024-05-01T00:00:00.0000000019Z", "2024-05-01T00:00:00.000000001Z"},
             {"1700000000.123456789", "2023-11-14T22:13:20.123456789Z"},
             {"-1.5", "1969-12-31T23:59:58.5Z"},
             {"2262-04-11T23:47:16.854775807Z", "2262-04-11T23:47:16.854775807Z"},
             {"2262-04-11T23:47:16.854775808Z", "out of range"},
             {"0001-01-01T00:00:00Z", "out of range"},
             {"1e30", "out of range"},
             {"03/04/2026", "ambiguous"},
             {"2023-02-29", "no time"},
             {"2026-03-01T25:00:00Z", "no time"},
             {"2026-03-01T12:00:00Zulu", "no time"},
             {"2026-03-01T", "no time"},
             {"", "no time"}}) {
    EXPECT_EQ(shown(TimeParser().parse(text)), wanted) << text;
  }
}

TEST(TimeParser, FormatsAndZones) {
  const TimeParser berlin("%d.%m.%Y %H:%M", TimeZone::named("Europe/Berlin"));
  for (const auto& [text, wanted] : Pairs{{"03.04.2026 12:00", "2026-04-03T10:00:00Z"},
                                          {"27.10.2024 02:30", "2024-10-27T00:30:00Z"},
                                          {"31.03.2024 02:30", "2024-03-31T01:30:00Z"},
                                          {"2026-01-01 00:00:00", "2025-12-31T23:00:00Z"},
                                          {"2026-01-01T00:00:00Z", "2026-01-01T00:00:00Z"},
                                          {"31.04.2026 12:00", "no time"}}) {
    EXPECT_EQ(shown(berlin.parse(text)), wanted) << text;
  }
  EXPECT_THROW(TimeParser("%Q", {}), Error);
  EXPECT_THROW(TimeZone::named("../../etc/passwd"), Error);
}

TEST(TimeParser, ATimeWithNoYearIsInThePast) {
  const Timestamp now = at("2026-01-02");
  EXPECT_EQ(shown(parse_yearless_time("Dec 31 23:00:00", now)), "2025-12-31T23:00:00Z");
  EXPECT_EQ(shown(parse_yearless_time("Jan  3 01:00:00", now)), "2026-01-03T01:00:00Z");
  EXPECT_EQ(shown(parse_yearless_time("Feb 29 01:00:00", now)), "2024-02-29T01:00:00Z");
}

TEST(Time, IsWrittenAsTheCLibraryWritesItAndReadsBack) {
  constexpr const char* kFormat = "%Y-%m-%d %H:%M:%S %a %b %j %G %V %I %p";
  std::mt19937_64 dice(1);
  for (int turn = 0; turn < 20'000; ++turn) {
    const Timestamp time = static_cast<Timestamp>(dice()) >> (dice() % 8);
    const std::time_t seconds = floor_div(time, kOneSecond);
    std::tm parts{};
    std::string wanted(64, ' ');
    wanted.resize(std::strftime(wanted.data(), wanted.size(), kFormat, gmtime_r(&seconds, &parts)));
    std::string written;
    append_time_as(time, kFormat, {}, written);
    ASSERT_EQ(written, wanted);
    ASSERT_EQ(at(format_time(time)), time);
  }
}

// A leading space keeps a text from the word-at-a-time reader.
TEST(Time, TheUsualSpellingReadsAsTheScannerReadsIt) {
  std::mt19937_64 dice(2);
  for (int turn = 0; turn < 50'000; ++turn) {
    std::string text = format_time(static_cast<Timestamp>(dice()));
    text[dice() % text.size()] = static_cast<char>(dice() % 2 == 0 ? '0' + dice() % 10 : dice());
    text.resize(text.size() - dice() % 12);
    ASSERT_EQ(shown(parse_time(text)), shown(parse_time(" " + text))) << text;
  }
}

TEST(TimeUnit, TruncatesOnAZonesClocks) {
  const TimeZone berlin = TimeZone::named("Europe/Berlin");
  const Timestamp second_half_past_two = at("2024-10-27T01:30:00Z");
  for (const auto& [unit, wanted] : Pairs{{"hour", "2024-10-27T01:00:00Z"},
                                          {"day", "2024-10-26T22:00:00Z"},
                                          {"week", "2024-10-20T22:00:00Z"},
                                          {"quarter", "2024-09-30T22:00:00Z"},
                                          {"year", "2023-12-31T23:00:00Z"}}) {
    EXPECT_EQ(format_time(truncate_time(second_half_past_two, *time_unit_named(unit), berlin)),
              wanted);
  }
  const Interval hour = Interval::of(TimeUnit::kHour);
  EXPECT_EQ(bucket_time(second_half_past_two - kOneHour, hour, berlin), at("2024-10-27"));
  EXPECT_EQ(bucket_time(second_half_past_two, hour, berlin), at("2024-10-27 01:00"));
  EXPECT_EQ(truncate_time(-1, TimeUnit::kDay), -kOneDay);
}

TEST(Interval, IsReadAndAdded) {
  for (const auto& [text, wanted] : Pairs{{"1 month", "2024-02-29T00:00:00Z"},
                                          {"1 day 2 hours", "2024-02-01T02:00:00Z"},
                                          {"1.5h", "2024-01-31T01:30:00Z"},
                                          {"-200ms", "2024-01-30T23:59:59.8Z"},
                                          {"01:30:00", "2024-01-31T01:30:00Z"}}) {
    const Interval interval = Interval::parse(text).value();
    EXPECT_EQ(format_time(add_interval(at("2024-01-31"), interval).value()), wanted);
    EXPECT_EQ(Interval::parse(interval.to_string()), interval);
  }
  EXPECT_EQ(Interval::parse("5 fortnights"), std::nullopt);
  EXPECT_EQ(add_interval(0, Interval::parse("300 years").value()), std::nullopt);
}

}  // namespace
}  // namespace hermod
