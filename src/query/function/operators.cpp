#include <cmath>
#include <functional>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/expression/interval_binder.h"
#include "query/function/call.h"
#include "query/function/divisor.h"

namespace hermod::query {
namespace {

// An integer operation wraps, and sets the top bit of `overflowed` if it did. That needs no branch.

struct Add {
  static constexpr char kSymbol = '+';
  std::int64_t overflowed = 0;

  double operator()(double left, double right) { return left + right; }
  std::int64_t operator()(std::int64_t left, std::int64_t right) {
    const auto sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(left) + right);
    overflowed |= (left ^ sum) & (right ^ sum);
    return sum;
  }
};

struct Subtract {
  static constexpr char kSymbol = '-';
  std::int64_t overflowed = 0;

  double operator()(double left, double right) { return left - right; }
  std::int64_t operator()(std::int64_t left, std::int64_t right) {
    const auto difference = static_cast<std::int64_t>(static_cast<std::uint64_t>(left) - right);
    overflowed |= (left ^ right) & (left ^ difference);
    return difference;
  }
};

struct Multiply {
  static constexpr char kSymbol = '*';
  std::int64_t overflowed = 0;

  double operator()(double left, double right) { return left * right; }
  std::int64_t operator()(std::int64_t left, std::int64_t right) {
    std::int64_t product = 0;
    overflowed |= __builtin_mul_overflow(left, right, &product) ? -1 : 0;
    return product;
  }
};

[[noreturn]] void fail_overflow(std::int64_t left, std::string_view symbol, std::int64_t right) {
  fail(ErrorCode::kOverflow, "{} {} {} overflows BIGINT; CAST one side to DOUBLE", left, symbol,
       right);
}

/// An overflow under a NULL does not count.
template <typename Operation>
void report_overflow(Arguments sides, const Vector& result) {
  const ArgumentReader<std::int64_t> lefts(sides[0]);
  const ArgumentReader<std::int64_t> rights(sides[1]);
  for (std::size_t row = 0; row < result.size(); ++row) {
    Operation operation;
    operation(lefts[row], rights[row]);
    if (operation.overflowed < 0 && !result.is_null(row)) {
      fail_overflow(lefts[row], {&Operation::kSymbol, 1}, rights[row]);
    }
  }
}

template <typename Operation, typename T>
Vector arithmetic(Arguments sides) {
  Vector result = result_for(sides[0].type(), sides);
  if (apply_pairwise<T, T>(sides[0], sides[1], result.mutable_values<T>(), Operation()).overflowed <
      0) {
    report_overflow<Operation>(sides, result);
  }
  clear_under_nulls(result);
  return result;
}

template <typename Operation>
ExpressionPtr bind_arithmetic(Call& call) {
  if (call.convert_to_numbers() == Type::kDouble) {
    return call.infallible().computed_by(Type::kDouble, arithmetic<Operation, double>);
  }
  return call.computed_by(Type::kBigint, arithmetic<Operation, std::int64_t>);
}

bool is_positive_integer(const Value* constant) {
  return constant != nullptr && constant->type() == Type::kBigint && constant->slot() > 0;
}

/// What can be added to the time that is the other argument: an interval, or days to a date.
std::optional<BoundInterval> step_at(const Call& call, std::size_t index) {
  const std::size_t time = 1 - index;
  if (call.type_of(time) == Type::kTimestamp && call.is(index, Refinement::kInterval)) {
    return interval_of_seconds(call.argument(index));
  }
  if (call.is(time, Refinement::kDate) && call.type_of(index) == Type::kBigint) {
    return BoundInterval{make_bigint(0),
                         make_call("*", {call.argument(index), make_bigint(kOneDay)})};
  }
  return std::nullopt;
}

ExpressionPtr moved_time(const Call& call, std::size_t time, const BoundInterval& step) {
  const bool by_days = call.type_of(1 - time) == Type::kBigint;
  return refined(step.added_to(call.argument(time)),
                 by_days ? Refinement::kDate : Refinement::kNone);
}

ExpressionPtr bind_add(Call& call) {
  for (const std::size_t time : {0, 1}) {
    if (const std::optional<BoundInterval> step = step_at(call, 1 - time)) {
      return moved_time(call, time, *step);
    }
  }
  call.giving(common_refinement(call.arguments()));
  return bind_arithmetic<Add>(call.rising_in(call.if_constant(0) != nullptr ? 1 : 0));
}

ExpressionPtr bind_negate(Call& call) {
  if (call.convert_to_numbers() == Type::kDouble) {
    return call.each_row([](double value) noexcept { return -value; });
  }
  return call.each_row([](std::int64_t value) {
    if (value == kMinKey) {
      fail_overflow(0, "-", value);
    }
    return -value;
  });
}

ExpressionPtr bind_subtract(Call& call) {
  call.giving(common_refinement(call.arguments()));
  if (call.size() == 1) {
    return bind_negate(call);
  }
  if (call.is(0, Refinement::kDate) && call.is(1, Refinement::kDate)) {
    return make_call("date_diff", {make_string("day"), call.argument(1), call.argument(0)});
  }
  if (const std::optional<BoundInterval> step = step_at(call, 1)) {
    return moved_time(call, 0, step->negated());
  }
  if ((call.type_of(0) == Type::kTimestamp || call.type_of(1) == Type::kTimestamp) &&
      !is_numeric(call.type_of(0)) && !is_numeric(call.type_of(1))) {
    return call.giving(Refinement::kInterval).each_row([](Instant end, Instant start) noexcept {
      // Microseconds apart, since a double holds those of any interval exactly.
      const WideTime length = WideTime{end.time} - start.time;
      const auto microseconds = static_cast<std::int64_t>(length / kOneMicrosecond);
      const auto rest =
          static_cast<std::int64_t>(length - WideTime{microseconds} * kOneMicrosecond);
      return static_cast<double>(microseconds) / 1e6 + static_cast<double>(rest) / 1e9;
    });
  }
  return bind_arithmetic<Subtract>(call.rising_in(0));
}

ExpressionPtr bind_multiply(Call& call) {
  if (call.is(0, Refinement::kInterval) != call.is(1, Refinement::kInterval)) {
    call.giving(Refinement::kInterval);
  }
  return bind_arithmetic<Multiply>(is_positive_integer(call.if_constant(1)) ? call.rising_in(0)
                                                                            : call);
}

Vector divide(Arguments sides) {
  Vector result = result_for(Type::kDouble, sides);
  apply_pairwise<double, double>(sides[0], sides[1], result.mutable_values<double>(),
                                 std::divides<>());
  const double* divisors = sides[1].values<double>();
  if (std::find(divisors, divisors + sides[1].size(), 0.0) != divisors + sides[1].size()) {
    std::uint8_t* nulls = result.mutable_nulls();
    for (std::size_t row = 0; row < result.size(); ++row) {
      nulls[row] |= divisors[row_in(sides[1], row)] == 0 ? 1 : 0;
    }
  }
  clear_under_nulls(result);
  return result;
}

ExpressionPtr bind_divide(Call& call) {
  if (call.is(0, Refinement::kInterval) && !call.is(1, Refinement::kInterval)) {
    call.giving(Refinement::kInterval);
  }
  call.convert(0, Type::kDouble).convert(1, Type::kDouble);
  return call.infallible().computed_by(Type::kDouble, divide);
}

/// The quotient or the remainder by a positive constant. Either has the sign of the dividend.
template <std::uint64_t Divisor::Result::*kPart>
ExpressionPtr divided_by_constant(Call& call) {
  const std::int64_t constant = call.if_constant(1)->slot();
  return call.infallible().computed_by(Type::kBigint, [constant](Arguments arguments) {
    Vector result = result_for(Type::kBigint, arguments);
    const auto* dividends = arguments[0].values<std::int64_t>();
    std::transform(dividends, dividends + result.size(), result.mutable_values<std::uint64_t>(),
                   [divisor = Divisor(constant)](std::int64_t dividend) {
                     const auto sign = static_cast<std::uint64_t>(dividend >> 63);
                     return (divisor.divide((dividend ^ sign) - sign).*kPart ^ sign) - sign;
                   });
    return result;
  });
}

ExpressionPtr bind_integer_divide(Call& call) {
  if (call.convert_to_numbers() == Type::kDouble) {
    return bind_divide(call);
  }
  if (is_positive_integer(call.if_constant(1))) {
    return divided_by_constant<&Divisor::Result::quotient>(call.rising_in(0));
  }
  return call.each_row([](std::int64_t left, std::int64_t right) {
    if (left == kMinKey && right == -1) {
      fail_overflow(left, "//", right);
    }
    return right == 0 ? std::nullopt : std::optional(left / right);
  });
}

ExpressionPtr bind_remainder(Call& call) {
  if (call.convert_to_numbers() == Type::kDouble) {
    return call.each_row([](double left, double right) noexcept {
      return right == 0 ? std::nullopt : std::optional(std::fmod(left, right));
    });
  }
  if (is_positive_integer(call.if_constant(1))) {
    return divided_by_constant<&Divisor::Result::remainder>(call);
  }
  return call.each_row([](std::int64_t left, std::int64_t right) noexcept {
    return right == 0 ? std::nullopt : std::optional(right == -1 ? 0 : left % right);
  });
}

template <typename Operation>
std::int64_t bitwise(std::int64_t left, std::int64_t right) noexcept {
  return Operation()(left, right);
}

constexpr std::int64_t kBits = 64;

std::int64_t shift_left(std::int64_t value, std::int64_t bits) {
  if (value < 0 || bits < 0 || (value != 0 && (bits >= kBits || value > kMaxKey >> bits))) {
    fail(ErrorCode::kOverflow, "{} << {} is negative or overflows BIGINT", value, bits);
  }
  return value == 0 ? 0 : value << bits;
}

std::int64_t shift_right(std::int64_t value, std::int64_t bits) noexcept {
  return bits < 0 || bits >= kBits ? 0 : value >> bits;
}

Vector concatenate(Arguments parts) {
  Vector result = result_for(Type::kVarchar, parts);
  std::string text;
  for (std::size_t row = 0; row < result.size(); ++row) {
    text.clear();
    for (std::size_t index = 0; index < parts.size() && !result.is_null(row); ++index) {
      text += parts[index].string_at(row_in(parts[index], row));
      check_string_size(text.size());
    }
    set_string(result, row, text);
  }
  return result;
}

ExpressionPtr bind_concatenate(Call& call) {
  for (ExpressionPtr& part : call.arguments()) {
    part = is_string(part->type) ? part : make_cast(part, Type::kVarchar);
  }
  return call.computed_by(Type::kVarchar, concatenate);
}

constexpr Function kOperators[] = {
    {"+", "a, b", "Adds numbers, an interval to a time, or days to a date.",
     "TIMESTAMP '2026-01-31' + INTERVAL 1 MONTH", "2026-02-28T00:00:00Z", bind_add},
    {"-", "[a, ]b", "Subtracts or negates. Two times differ by an interval, and two dates by days.",
     "TIMESTAMP '2026-03-01 00:01:30' - TIMESTAMP '2026-03-01'", "90.0", bind_subtract},
    {"*", "a, b", "Multiplies numbers, or an interval by a number.", "6 * 7", "42", bind_multiply},
    {"/", "a, b", "Divides, giving a DOUBLE; NULL if `b` is 0.", "7 / 2", "3.5", bind_divide},
    {"//", "a, b", "Divides integers, cutting towards zero.", "7 // 2", "3", bind_integer_divide},
    {"% mod", "a, b", "The remainder, with the sign of `a`.", "-7 % 2", "-1", bind_remainder},
    {"&", "a, b", "The bits that both have.", "6 & 3", "2", per_row<bitwise<std::bit_and<>>>},
    {"|", "a, b", "The bits that either has.", "6 | 3", "7", per_row<bitwise<std::bit_or<>>>},
    {"xor", "a, b", "The bits that just one has.", "xor(6, 3)", "5",
     per_row<bitwise<std::bit_xor<>>>},
    {"<<", "a, bits", "Shifts to the left.", "1 << 10", "1024", per_row<shift_left>},
    {">>", "a, bits", "Shifts to the right.", "1024 >> 3", "128", per_row<shift_right>},
    {"||", "a, ...", "Joins values as text; NULL if any is.", "'web-' || 7", "web-7",
     bind_concatenate},
};

}  // namespace

FunctionGroup operators() {
  return {"Operators", kOperators};
}

}  // namespace hermod::query
