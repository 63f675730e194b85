#include "query/expression/evaluator.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "base/time.h"
#include "query/expression/build.h"
#include "query/expression/characters.h"
#include "query/expression/node.h"
#include "query/expression/row_kernel.h"

namespace hermod::query::test {
namespace {

class Letters final : public Dictionary {
 public:
  std::uint32_t size() const override { return kLetters.size(); }
  std::string_view term(Label label) const override { return kLetters.substr(label, 1); }

 private:
  static constexpr std::string_view kLetters = "abcdefghij";
};

TEST(Evaluator, ComputesAFunctionOfLabelsOncePerDistinctValue) {
  constexpr std::size_t kRows = 1000;
  constexpr Label kLabelsInUse = 7;
  std::size_t calls = 0;
  const RowKernel code([&calls](std::string_view text) {
    ++calls;
    return std::int64_t{text[0]};
  });
  const ExpressionPtr of_string =
      finish_node({.kind = Expression::Kind::kCall,
                   .type = Type::kBigint,
                   .children = {make_call("upper", {make_input(0, Type::kVarchar)})},
                   .name = "code",
                   .kernel = code.kernel});
  Evaluator evaluator(make_call("+", {of_string, make_input(1, Type::kBigint)}));

  const auto letters = std::make_shared<const Letters>();
  for (std::int64_t batch = 0; batch < 5; ++batch) {
    Vector labels = Vector::labelled(Type::kVarchar, kRows, letters);
    for (std::size_t row = 0; row < kRows; ++row) {
      labels.mutable_values<Label>()[row] = row % kLabelsInUse;
    }
    const Vector values =
        evaluator.evaluate({kRows, {labels, Vector::repeated(Value::bigint(batch), kRows)}});
    for (std::size_t row = 0; row < kRows; ++row) {
      ASSERT_EQ(values.slot_at(row), 'A' + row % kLabelsInUse + batch);
    }
  }
  EXPECT_LE(calls, letters->size());
}

TEST(Evaluator, GivesLabelsForAFunctionOfLabelsUnlessATermFailsIt) {
  const ExpressionPtr letter = make_input(0, Type::kVarchar);
  const auto spelt = [](const char* text) { return make_string(text); };
  const ExpressionPtr digit = make_call("replace", {letter, spelt("a"), spelt("1")});
  const ExpressionPtr number = make_cast(make_cast(digit, Type::kBigint), Type::kVarchar);
  const std::vector<ExpressionPtr> functions = {
      make_call("upper", {letter}), make_coalesce({letter, spelt("none")}),
      make_case({make_comparison(Comparison::kLess, letter, spelt("d")), spelt("z"),
                 make_constant(Value())}),
      number};
  for (const ExpressionPtr& function : functions) {
    SCOPED_TRACE(to_string(*function));
    Vector labels = Vector::labelled(Type::kVarchar, 500, std::make_shared<const Letters>());
    for (std::size_t row = 0; row < labels.size(); ++row) {
      labels.mutable_nulls()[row] = row % 7 == 0 ? 1 : 0;
      labels.mutable_values<Label>()[row] = function == number || row % 7 == 0 ? 0 : row % 10;
    }
    const Vector fast = Evaluator(function).evaluate({labels.size(), {labels}});
    const Vector plain = Evaluator(function).evaluate({labels.size(), {labels.flattened()}});
    EXPECT_EQ(fast.dictionary() != nullptr, function != number);
    for (std::size_t row = 0; row < labels.size(); ++row) {
      ASSERT_EQ(fast.value_at(row), plain.value_at(row));
    }
  }
}

TEST(Evaluator, ReadsThePartsOfTimesInUtcAsInAZoneThatEqualsIt) {
  std::mt19937_64 random(1);
  Vector times(Type::kTimestamp, 2000);
  Timestamp time = -3 * kOneDay;
  for (std::size_t row = 0; row < times.size(); ++row) {
    const auto unit = std::array{kOneMinute, kOneHour, kOneDay}[random() % 3];
    time = row % 2 == 0 ? (time / unit + static_cast<std::int64_t>(random() % 2)) * unit : time - 1;
    times.mutable_values<Timestamp>()[row] = time;
  }
  for (const char* part : {"minute", "hour", "day", "dow", "week", "month", "year"}) {
    const auto read_in = [&](const char* zone) {
      const ExpressionPtr call = make_call(
          "date_part", {make_string(part), make_input(0, Type::kTimestamp), make_string(zone)});
      return Evaluator(call).evaluate({times.size(), {times}});
    };
    const Vector fast = read_in("UTC");
    const Vector plain = read_in("Africa/Abidjan");
    for (std::size_t row = 0; row < times.size(); ++row) {
      ASSERT_EQ(fast.slot_at(row), plain.slot_at(row)) << part << " in row " << row;
    }
  }
}

TEST(Evaluator, DividesByAConstantAsTheProcessorDoes) {
  std::mt19937_64 random(1);
  const auto any_size = [&] { return static_cast<std::int64_t>(random()) >> random() % 64; };
  for (int round = 0; round < 300; ++round) {
    const std::int64_t divisor =
        round == 0 ? kMaxKey : std::max<std::int64_t>(any_size(), 1 + round % 9);
    VectorBuilder builder(Type::kBigint);
    for (const std::int64_t dividend :
         {kMinKey, kMaxKey, divisor, divisor - 1, -divisor, any_size(), any_size()}) {
      builder.add_slot(dividend);
    }
    const Vector dividends = builder.finish();
    const auto apply = [&](const char* operation) {
      return Evaluator(make_call(operation, {make_input(0, Type::kBigint), make_bigint(divisor)}))
          .evaluate({dividends.size(), {dividends}});
    };
    const Vector quotients = apply("//");
    const Vector remainders = apply("%");
    for (std::size_t row = 0; row < dividends.size(); ++row) {
      ASSERT_EQ(quotients.slot_at(row), dividends.slot_at(row) / divisor);
      ASSERT_EQ(remainders.slot_at(row), dividends.slot_at(row) % divisor);
    }
  }
}

TEST(Characters, AreCountedInTextsOfEveryLength) {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::string text;
    for (std::size_t count = 0; count < 30; ++count) {
      ASSERT_EQ(character_count(text), count);
      text += std::array{"a", "é", "語", "😀"}[random() % 4];
    }
  }
}

}  // namespace
}  // namespace hermod::query::test
