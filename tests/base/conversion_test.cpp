#include "base/conversion.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <random>

#include "base/byte_size.h"
#include "base/decimal.h"
#include "base/encoding.h"
#include "base/letter_case.h"
#include "base/ordered_key.h"
#include "base/printable.h"
#include "base/suggestion.h"

namespace hermod {
namespace {

constexpr auto kNothing = std::nullopt;

TEST(Conversion, IntegersAreExactOrNothing) {
  EXPECT_EQ(parse_bigint("9223372036854775807"), INT64_MAX);
  EXPECT_EQ(parse_bigint("-9223372036854775808"), INT64_MIN);
  for (const char* text : {"", "-", "007", "+7", "-0", " 7", "7 ", "7.0", "9223372036854775808",
                           "-9223372036854775809", "18446744073709551617"}) {
    EXPECT_EQ(parse_bigint(text), kNothing) << text;
  }
  EXPECT_EQ(parse_whole_number("9007199254740993.00"), 9007199254740993);
  EXPECT_EQ(parse_whole_number("-12.5e1"), -125);
  for (const char* text :
       {"1.5", "1e19", "1e-1", "1.000000000000000000001", "1e99999999999999999999"}) {
    EXPECT_EQ(parse_whole_number(text), kNothing) << text;
  }
}

TEST(Conversion, DoublesChangeNoInteger) {
  EXPECT_EQ(parse_double("9007199254740992"), 0x1p53);
  for (const char* text : {"9007199254740993", "007", ".5", "5.", "nan", "inf", "1e999", "0x10"}) {
    EXPECT_EQ(parse_double(text), kNothing) << text;
  }
  EXPECT_EQ(exact_double(INT64_MAX), kNothing);
  EXPECT_EQ(exact_bigint(0x1p63), kNothing);
  EXPECT_EQ(exact_bigint(-0x1p63), INT64_MIN);
}

TEST(Conversion, NumbersReadAsTheCLibraryReadsThem) {
  std::mt19937_64 dice(1);
  for (int turn = 0; turn < 50'000; ++turn) {
    const std::int64_t integer = static_cast<std::int64_t>(dice()) >> (dice() % 64);
    ASSERT_EQ(parse_bigint(std::to_string(integer)), integer);
    const std::string decimal = fmt::format("{}.{}", integer, dice() >> (dice() % 64));
    ASSERT_EQ(parse_double(decimal), std::strtod(decimal.c_str(), nullptr)) << decimal;
    if (const auto real = std::bit_cast<double>(dice()); std::isfinite(real)) {
      ASSERT_EQ(parse_double(to_text(Value::real(real))), real);
    }
  }
}

TEST(Decimal, RoundsByItsDigits) {
  EXPECT_EQ(Decimal::parse("-2.5")->rounded(), -3);
  EXPECT_EQ(Decimal::parse("+.49999999999999999999")->rounded(), 0);
  EXPECT_EQ(Decimal::parse("9223372036854775807.5")->rounded(), kNothing);
  EXPECT_EQ(Decimal::parse("-1.2399")->truncated(2), -123);
}

TEST(OrderedKey, OrdersDoublesAsSqlDoes) {
  const std::vector<double> rising = {-INFINITY, -1.5, -5e-324, 0, 5e-324, 1e300, INFINITY, NAN};
  for (std::size_t index = 1; index < rising.size(); ++index) {
    EXPECT_LT(key_of_double(rising[index - 1]), key_of_double(rising[index]));
    EXPECT_EQ(double_of_key(key_of_double(rising[index - 1])), rising[index - 1]);
  }
  EXPECT_EQ(key_of_double(-0.0), key_of_double(0.0));
  EXPECT_EQ(key_of_double(-NAN), key_of_double(NAN));
}

TEST(Text, StaysTextWhereverItIsShown) {
  std::string json;
  append_json_string("\"\\\n\x01é\xff", json);
  EXPECT_EQ(json, "\"\\\"\\\\\\n\\u0001é\ufffd\"");
  EXPECT_EQ(to_literal(Value::string("it's")), "'it''s'");
  EXPECT_EQ(printable("a\n\x1b[2J"), "a\\n\\x1b[2J");
  EXPECT_LT(quoted_excerpt(std::string(10'000, 'x')).size(), 200);
}

TEST(Text, FoldsCaseBeyondAscii) {
  EXPECT_EQ(folded("DiskFull ÉCHEC ΟΔΟΣ \xff"), folded("diskfull échec οδος \xff"));
  EXPECT_NE(folded("échec"), folded("echec"));
}

TEST(Suggestion, IsOnlyMadeForANearName) {
  const std::vector<std::string> known = {"status", "state", "bytes"};
  EXPECT_EQ(suggestion_for("statsu", known), R"(; did you mean "status"?)");
  EXPECT_EQ(suggestion_for("elephant", known), "");
}

TEST(ByteSize, IsReadAndWritten) {
  EXPECT_EQ(parse_byte_size("512MB"), 512'000'000);
  EXPECT_EQ(parse_byte_size("1.5 GiB"), 3U << 29);
  EXPECT_EQ(parse_byte_size("2k"), 2048);
  for (const char* text : {"", "MB", "-1MB", "1 parsec", "99999999999TB"}) {
    EXPECT_EQ(parse_byte_size(text), kNothing) << text;
  }
  EXPECT_EQ(format_byte_size(1'500'000), "1.5 MB");
}

TEST(Encoding, VarintsReadBackAndShortBytesAreDamage) {
  Bytes bytes;
  put_varint(bytes, 300);
  put_varint(bytes, UINT64_MAX);
  ByteReader reader(view_of(bytes));
  EXPECT_EQ(reader.varint(), 300);
  EXPECT_EQ(reader.varint(), UINT64_MAX);
  EXPECT_THROW(reader.varint(), Error);
}

}  // namespace
}  // namespace hermod
