#include "query/expression/evaluator.h"

#include <gtest/gtest.h>

#include "query/expression/build.h"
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

}  // namespace
}  // namespace hermod::query::test
