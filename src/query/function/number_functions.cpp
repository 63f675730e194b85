#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/function/call.h"

namespace hermod::query {
namespace {

using Real = double (*)(double);

enum class Domain : std::uint8_t { kAll, kNotNegative, kPositive, kUnit };

void check_domain(Domain domain, std::string_view function, double value) {
  const auto reject = [&](std::string_view wanted) {
    fail(ErrorCode::kInvalidValue, "{}() needs a number {}, not {}; guard it with CASE", function,
         wanted, value);
  };
  if (domain == Domain::kNotNegative && value < 0) {
    reject("of at least 0");
  } else if (domain == Domain::kPositive && value <= 0) {
    reject("above 0");
  } else if (domain == Domain::kUnit && std::abs(value) > 1) {
    reject("from -1 to 1");
  }
}

ExpressionPtr bind_real(Call& call, Real function, Domain domain) {
  if (domain == Domain::kAll) {
    call.infallible();
  }
  return call.each_row([function, domain, name = call.name()](double value) {
    check_domain(domain, name, value);
    return function(value);
  });
}

template <Real kFunction, Domain kDomain = Domain::kAll>
ExpressionPtr real(Call& call) {
  return bind_real(call, kFunction, kDomain);
}

ExpressionPtr bind_abs(Call& call) {
  if (call.convert_to_numbers() == Type::kDouble) {
    call.giving(call.argument(0)->refinement);
    return call.each_row([](double value) noexcept { return std::abs(value); });
  }
  return call.each_row([](std::int64_t value) {
    if (value == kMinKey) {
      fail(ErrorCode::kOverflow, "abs({}) overflows BIGINT; CAST it to DOUBLE", value);
    }
    return std::abs(value);
  });
}

std::int64_t sign(double value) noexcept {
  return (value > 0 ? 1 : 0) - (value < 0 ? 1 : 0);
}

template <Real kRound>
double round_real(double value, std::int64_t digits) noexcept {
  const double scale = std::pow(10.0, std::abs(static_cast<double>(digits)));
  const double rounded =
      digits >= 0 ? kRound(value * scale) / scale : kRound(value / scale) * scale;
  if (std::isfinite(rounded) || !std::isfinite(value)) {
    return std::isfinite(value) ? rounded : value;
  }
  return digits >= 0 ? value : 0;
}

std::int64_t round_integer(std::int64_t value, std::int64_t digits) {
  constexpr std::int64_t kMoreDigitsThanAny = 20;
  WideTime scale = 1;
  for (digits = std::max(digits, -kMoreDigitsThanAny); digits < 0; ++digits) {
    scale *= 10;
  }
  const WideTime rounded = (value + (value < 0 ? -scale : scale) / 2) / scale * scale;
  if (rounded < kMinKey || rounded > kMaxKey) {
    fail(ErrorCode::kOverflow, "rounding {} overflows BIGINT; CAST it to DOUBLE", value);
  }
  return static_cast<std::int64_t>(rounded);
}

ExpressionPtr bind_round(Call& call) {
  if (call.type_of(0) == Type::kBigint) {
    return call.size() == 1 ? call.argument(0) : call.each_row(round_integer);
  }
  return call.size() == 1 ? real<std::round>(call) : call.each_row(round_real<std::round>);
}

ExpressionPtr bind_trunc(Call& call) {
  if (call.size() == 2) {
    return call.each_row(round_real<std::trunc>);
  }
  return call.type_of(0) == Type::kBigint ? call.argument(0) : real<std::trunc>(call);
}

ExpressionPtr bind_log(Call& call) {
  if (call.size() == 1) {
    return real<std::log10, Domain::kPositive>(call);
  }
  return call.each_row([](double base, double value) {
    check_domain(Domain::kPositive, "log", std::min(base, value));
    return base == 1 ? std::nullopt : std::optional(std::log10(value) / std::log10(base));
  });
}

double power(double base, double exponent) noexcept {
  return std::pow(base, exponent);
}

double angle(double y, double x) noexcept {
  return std::atan2(y, x);
}

double degrees(double radians) {
  return radians * (180 / std::numbers::pi);
}

double radians(double degrees) {
  return degrees * (std::numbers::pi / 180);
}

bool is_nan(double value) noexcept {
  return std::isnan(value);
}

bool is_infinite(double value) noexcept {
  return std::isinf(value);
}

bool is_finite(double value) noexcept {
  return std::isfinite(value);
}

ExpressionPtr bind_pi(Call& /*call*/) {
  return make_constant(Value::real(std::numbers::pi));
}

constexpr Function kNumberFunctions[] = {
    {"abs", "x", "The absolute value.", "abs(-7)", "7", bind_abs},
    {"sign", "x", "-1, 0 or 1.", "sign(-2.5)", "-1", per_row<sign>},
    {"round", "x[, digits]", "Rounds, with halves away from zero.", "round(2.345, 1)", "2.3",
     bind_round},
    {"floor", "x", "Rounds down.", "floor(-1.5)", "-2.0",
     [](Call& call) { return call.each_row([](double x) noexcept { return std::floor(x); }); }},
    {"ceil ceiling", "x", "Rounds up.", "ceil(1.2)", "2.0", real<std::ceil>},
    {"trunc", "x[, digits]", "Rounds towards zero.", "trunc(-1.7)", "-1.0", bind_trunc},
    {"round_even", "x, digits", "Rounds, with halves to the even digit.", "round_even(2.5, 0)",
     "2.0", per_row<round_real<std::nearbyint>>},
    {"pow power", "x, y", "`x` to the power of `y`; also `x ^ y`.", "pow(2, 10)", "1024.0",
     per_row<power>},
    {"sqrt", "x", "The square root.", "sqrt(16)", "4.0", real<std::sqrt, Domain::kNotNegative>},
    {"cbrt", "x", "The cube root.", "cbrt(8)", "2.0", real<std::cbrt>},
    {"exp", "x", "e to the power of `x`.", "exp(0)", "1.0", real<std::exp>},
    {"ln", "x", "The natural logarithm.", "ln(1)", "0.0", real<std::log, Domain::kPositive>},
    {"log log10", "[base, ]x", "The logarithm, by default to base 10.", "log(1000)", "3.0",
     bind_log},
    {"log2", "x", "The logarithm to base 2.", "log2(8)", "3.0", real<std::log2, Domain::kPositive>},
    {"pi", "", "The number π.", "round(pi(), 4)", "3.1416", bind_pi},
    {"sin", "x", "The sine of radians.", "sin(0)", "0.0", real<std::sin>},
    {"cos", "x", "The cosine.", "cos(0)", "1.0", real<std::cos>},
    {"tan", "x", "The tangent.", "round(tan(pi() / 4))", "1.0", real<std::tan>},
    {"asin", "x", "The inverse sine.", "asin(1) / pi()", "0.5", real<std::asin, Domain::kUnit>},
    {"acos", "x", "The inverse cosine.", "acos(1)", "0.0", real<std::acos, Domain::kUnit>},
    {"atan", "x", "The inverse tangent.", "atan(1) / pi()", "0.25", real<std::atan>},
    {"atan2", "y, x", "The angle of a point.", "atan2(1, 0) / pi()", "0.5", per_row<angle>},
    {"degrees", "x", "Radians as degrees.", "degrees(pi())", "180.0", real<degrees>},
    {"radians", "x", "Degrees as radians.", "radians(180) / pi()", "1.0", real<radians>},
    {"isnan", "x", "Whether it is NaN.", "isnan('nan'::DOUBLE)", "true", per_row<is_nan>},
    {"isinf", "x", "Whether it is infinite.", "isinf(1e308 * 10)", "true", per_row<is_infinite>},
    {"isfinite", "x", "Whether it is neither.", "isfinite(1.5)", "true", per_row<is_finite>},
};

}  // namespace

FunctionGroup number_functions() {
  return {"Numbers", kNumberFunctions};
}

}  // namespace hermod::query
