#include "query/aggregate/aggregate_call.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/letter_case.h"
#include "query/expression/build.h"

namespace hermod::query {
namespace {

using enum AggregateKind;

constexpr auto kFunctions = std::to_array<AggregateFunction>({
    {"count", kCount, "x", "The rows in which x is not NULL; `count(*)` counts all."},
    {"sum", kSum, "x", "The total. A total of integers that is outside BIGINT is an error."},
    {"avg", kAverage, "x", "The mean of numbers or of times."},
    {"average", kAverage, "x", "The same as `avg`."},
    {"mean", kAverage, "x", "The same as `avg`."},
    {"min", kMin, "x", "The least value."},
    {"max", kMax, "x", "The greatest value."},
    {"any_value", kMin, "x", "One of the values that are not NULL."},
    {"arg_min", kArgMin, "x, y", "x in the row with the least y; among ties, the least x."},
    {"arg_max", kArgMax, "x, y", "x in the row with the greatest y; among ties, the least x."},
    {"argmin", kArgMin, "x, y", "The same as `arg_min`."},
    {"argmax", kArgMax, "x, y", "The same as `arg_max`."},
    {"min_by", kArgMin, "x, y", "The same as `arg_min`."},
    {"max_by", kArgMax, "x, y", "The same as `arg_max`."},
    {"mode", kMode, "x", "The most frequent value; among ties, the least."},
    {"stddev", kSampleDeviation, "x", "The standard deviation of a sample."},
    {"stddev_samp", kSampleDeviation, "x", "The same as `stddev`."},
    {"stddev_pop", kPopulationDeviation, "x", "The standard deviation of a population."},
    {"variance", kSampleVariance, "x", "The variance of a sample."},
    {"var_samp", kSampleVariance, "x", "The same as `variance`."},
    {"var_pop", kPopulationVariance, "x", "The variance of a population."},
    {"covar_samp", kSampleCovariance, "y, x", "The covariance of a sample."},
    {"covar_pop", kPopulationCovariance, "y, x", "The covariance of a population."},
    {"corr", kCorrelation, "y, x", "The correlation coefficient."},
    {"regr_slope", kSlope, "y, x", "The slope of the line of least squares."},
    {"median", kContinuousQuantile, "x", "The same as `quantile_cont(x, 0.5)`."},
    {"quantile_cont", kContinuousQuantile, "x, fraction",
     "The exact quantile of numbers or times, interpolated between two values."},
    {"quantile_disc", kDiscreteQuantile, "x, fraction",
     "The first value that at least this fraction of the values do not exceed."},
    {"quantile", kDiscreteQuantile, "x, fraction", "The same as `quantile_disc`."},
    {"approx_quantile", kApproximateQuantile, "x, fraction",
     "A value near `quantile_disc`, in bounded memory. Exact up to 2,048 distinct values."},
    {"approx_count_distinct", kApproximateDistinctCount, "x",
     "`count(DISTINCT x)` with a typical error of 1%, in bounded memory."},
});

bool is_quantile(AggregateKind kind) {
  return kind == kContinuousQuantile || kind == kDiscreteQuantile || kind == kApproximateQuantile;
}

void check_argument_count(const AggregateFunction& function, std::size_t given) {
  const std::size_t wanted = std::ranges::count(function.parameters, ',') + 1;
  const bool counts_rows = function.kind == kCount && given == 0;
  if (given != wanted && !counts_rows) {
    fail(ErrorCode::kTypeMismatch, "{0} takes {1} argument{2}, not {3}: write {0}({4})",
         function.name, wanted, wanted == 1 ? "" : "s", given, function.parameters);
  }
}

double fraction_of(const AggregateFunction& function, const ExpressionPtr& argument) {
  if (argument->is_constant() && is_numeric(argument->type) && !argument->value.is_null()) {
    const double fraction = make_cast(argument, Type::kDouble)->value.as_double();
    if (fraction >= 0 && fraction <= 1) {
      return fraction;
    }
  }
  fail(ErrorCode::kInvalidValue,
       "the fraction of {} must be a constant from 0 to 1, such as 0.99, not {}", function.name,
       to_string(*argument));
}

/// Refuses an argument that is neither a number nor of the type `other`.
void require_number_or(Type other, AggregateCall& call, std::size_t position = 0) {
  ExpressionPtr& argument = call.arguments[position];
  const bool is_null = argument->is_constant() && argument->value.is_null();
  if (is_numeric(argument->type) || argument->type == other) {
    return;
  }
  if (!is_null) {
    fail(ErrorCode::kTypeMismatch,
         "{} needs a number, but {} is {}; convert it with CAST or TRY_CAST", call.function->name,
         to_string(*argument), name_of(argument->type));
  }
  argument = make_constant(Value::null(Type::kBigint));
}

/// Converts the arguments and returns the result's type.
Type resolve_types(AggregateCall& call) {
  const auto argument_type = [&] { return call.arguments.front()->type; };
  switch (call.kind()) {
    case kCount:
    case kApproximateDistinctCount:
      return Type::kBigint;
    case kMin:
    case kMax:
    case kArgMin:
    case kArgMax:
    case kMode:
    case kConcatenation:
      return argument_type();
    case kSum:
      require_number_or(Type::kBoolean, call);
      return argument_type() == Type::kDouble ? Type::kDouble : Type::kBigint;
    case kAverage:
    case kContinuousQuantile:
      if (argument_type() != Type::kBoolean || call.kind() != kAverage) {
        require_number_or(Type::kTimestamp, call);
      }
      return argument_type() == Type::kTimestamp ? Type::kTimestamp : Type::kDouble;
    case kDiscreteQuantile:
    case kApproximateQuantile:
      require_number_or(Type::kTimestamp, call);
      return argument_type();
    case kSampleVariance:
    case kPopulationVariance:
    case kSampleDeviation:
    case kPopulationDeviation:
    case kSampleCovariance:
    case kPopulationCovariance:
    case kCorrelation:
    case kSlope:
      for (std::size_t position = 0; position < call.arguments.size(); ++position) {
        require_number_or(Type::kDouble, call, position);
        call.arguments[position] = make_cast(call.arguments[position], Type::kDouble);
      }
      break;
  }
  return Type::kDouble;
}

bool ignores_duplicates(AggregateKind kind) {
  return kind == kMin || kind == kMax || kind == kArgMin || kind == kArgMax ||
         kind == kApproximateDistinctCount;
}

/// Whether it is `count(1)` or the like.
bool counts_a_constant(const AggregateCall& call) {
  return call.kind() == kCount && call.duplicates == Duplicates::kKept &&
         call.arguments.size() == 1 && call.arguments.front()->is_constant() &&
         !call.arguments.front()->value.is_null();
}

bool same_or_absent(const ExpressionPtr& left, const ExpressionPtr& right) {
  return left && right ? same_expression(*left, *right) : left == right;
}

}  // namespace

std::span<const AggregateFunction> aggregate_functions() {
  return kFunctions;
}

const AggregateFunction* find_aggregate(std::string_view name) {
  const auto found = std::ranges::find(kFunctions, folded(name), &AggregateFunction::name);
  return found == kFunctions.end() ? nullptr : &*found;
}

AggregateCall make_aggregate_call(const AggregateFunction& function,
                                  std::vector<ExpressionPtr> arguments, Duplicates duplicates,
                                  ExpressionPtr filter) {
  check_argument_count(function, arguments.size());
  if (arguments.empty() && duplicates == Duplicates::kDropped) {
    fail(ErrorCode::kTypeMismatch, "count(DISTINCT ...) needs a column or an expression, not *");
  }
  AggregateCall call{
      .function = &function,
      .arguments = std::move(arguments),
      .duplicates = ignores_duplicates(function.kind) ? Duplicates::kKept : duplicates,
      .filter = std::move(filter),
  };
  if (is_quantile(function.kind) && call.arguments.size() == 2) {
    call.fraction = fraction_of(function, call.arguments.back());
    call.arguments.pop_back();
  }
  if (counts_a_constant(call)) {
    call.arguments.clear();
  }
  call.type = resolve_types(call);
  return call;
}

bool same_call(const AggregateCall& left, const AggregateCall& right) {
  return left.kind() == right.kind() && left.fraction == right.fraction &&
         left.duplicates == right.duplicates && same_or_absent(left.filter, right.filter) &&
         std::ranges::equal(left.arguments, right.arguments, same_or_absent);
}

std::string to_string(const AggregateCall& call) {
  std::string arguments = call.arguments.empty() ? "*" : to_string(*call.arguments.front());
  if (call.arguments.size() == 2) {
    arguments += ", " + to_string(*call.arguments.back());
  } else if (call.function->parameters.ends_with("fraction")) {
    arguments += fmt::format(", {}", call.fraction);
  }
  const char* distinct = call.duplicates == Duplicates::kDropped ? "DISTINCT " : "";
  std::string text = fmt::format("{}({}{})", call.function->name, distinct, arguments);
  if (call.filter) {
    text += fmt::format(" FILTER (WHERE {})", to_string(*call.filter));
  }
  return text;
}

}  // namespace hermod::query
