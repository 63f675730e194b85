#include "query/expression/comparison_kernel.h"

#include <cmath>

#include "query/expression/kernel.h"

namespace hermod::query {
namespace {

// Every comparison is one of these two, perhaps with its sides exchanged or its result inverted.
// On doubles they use no branch, so that their loops are vectorised.

struct Equal {
  template <typename T>
  static bool test(T left, T right) {
    return left == right;
  }
  static bool test(double left, double right) {
    return (left == right) | (std::isnan(left) & std::isnan(right));
  }
  static bool test(std::int64_t left, double right) { return compare_exactly(left, right) == 0; }
  static bool test(double left, std::int64_t right) { return compare_exactly(right, left) == 0; }
};

struct Less {
  template <typename T>
  static bool test(T left, T right) {
    return left < right;
  }
  static bool test(double left, double right) { return !(left >= right) & !std::isnan(left); }
  // Rounding keeps order, so only a tie needs a second look.
  static bool test(std::int64_t left, double right) {
    const auto rounded = static_cast<double>(left);
    return rounded == right ? compare_exactly(left, right) < 0 : test(rounded, right);
  }
  static bool test(double left, std::int64_t right) {
    const auto rounded = static_cast<double>(right);
    return rounded == left ? compare_exactly(right, left) > 0 : test(left, rounded);
  }
};

/// `inversion` is 1 to invert the result, else 0.
using Loop = void (*)(const Vector& left, const Vector& right, std::int64_t inversion,
                      std::int64_t* out);

template <typename Test, typename Left, typename Right = Left>
void compare(const Vector& left, const Vector& right, std::int64_t inversion, std::int64_t* out) {
  apply_pairwise<Left, Right>(left, right, out, [inversion](Left first, Right second) {
    return static_cast<std::int64_t>(Test::test(first, second)) ^ inversion;
  });
}

template <typename Test>
Loop loop_for(Type left, Type right) {
  if (is_string(left)) {
    return compare<Test, std::string_view>;
  }
  if (left == Type::kDouble) {
    return right == Type::kDouble ? compare<Test, double> : compare<Test, double, std::int64_t>;
  }
  return right == Type::kDouble ? compare<Test, std::int64_t, double> : compare<Test, std::int64_t>;
}

}  // namespace

std::strong_ordering compare_exactly(std::int64_t integer, double real) {
  constexpr double kTwoToThe63 = 0x1p63;
  if (!(real < kTwoToThe63)) {
    return std::strong_ordering::less;
  }
  // Rounding keeps order, so only a tie needs a second look, and then the double is whole.
  const auto rounded = static_cast<double>(integer);
  if (rounded != real) {
    return rounded < real ? std::strong_ordering::less : std::strong_ordering::greater;
  }
  return integer <=> static_cast<std::int64_t>(real);
}

Kernel comparison_kernel(Comparison comparison, Type left, Type right) {
  using enum Comparison;
  const bool exchanged = comparison == kGreater || comparison == kLessOrEqual;
  const bool inverted =
      comparison == kNotEqual || comparison == kGreaterOrEqual || comparison == kLessOrEqual;
  if (exchanged) {
    std::swap(left, right);
  }
  const Loop loop = comparison == kEqual || comparison == kNotEqual ? loop_for<Equal>(left, right)
                                                                    : loop_for<Less>(left, right);
  return [loop, exchanged, inverted](Arguments sides) {
    Vector result = result_for(Type::kBoolean, sides);
    loop(sides[exchanged ? 1 : 0], sides[exchanged ? 0 : 1], inverted ? 1 : 0,
         result.mutable_values<std::int64_t>());
    clear_under_nulls(result);
    return result;
  };
}

Comparison mirrored(Comparison comparison) {
  using enum Comparison;
  constexpr Comparison kMirrored[] = {kEqual,          kNotEqual, kGreater,
                                      kGreaterOrEqual, kLess,     kLessOrEqual};
  return kMirrored[static_cast<std::size_t>(comparison)];
}

Comparison opposite(Comparison comparison) {
  using enum Comparison;
  constexpr Comparison kOpposite[] = {kNotEqual, kEqual,       kGreaterOrEqual,
                                      kGreater,  kLessOrEqual, kLess};
  return kOpposite[static_cast<std::size_t>(comparison)];
}

}  // namespace hermod::query
