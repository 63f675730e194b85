#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/type.h"
#include "query/expression/expression.h"

namespace hermod::query {

/// What is computed. Several SQL names may share a kind.
enum class AggregateKind : std::uint8_t {
  kCount,
  kSum,
  kAverage,
  kMin,
  kMax,
  kArgMin,
  kArgMax,
  kSampleVariance,
  kPopulationVariance,
  kSampleDeviation,
  kPopulationDeviation,
  kSampleCovariance,
  kPopulationCovariance,
  kCorrelation,
  kSlope,
  kContinuousQuantile,
  kDiscreteQuantile,
  kApproximateQuantile,
  kApproximateDistinctCount,
  kMode,
  kConcatenation,  ///< Of the first argument, in the order of the second. Both are strings.
};

/// An aggregate as SQL names it, and its entry in the reference.
struct AggregateFunction {
  /// In lower case.
  std::string_view name;
  AggregateKind kind;
  /// Such as "x, fraction"; empty for none.
  std::string_view parameters;
  std::string_view description;
};

/// What the planner makes of string_agg. SQL cannot name it.
inline constexpr AggregateFunction kConcatenationFunction = {
    "string_agg", AggregateKind::kConcatenation, "text, key"};

std::span<const AggregateFunction> aggregate_functions();
/// Ignores letter case. Null if no aggregate has that name.
const AggregateFunction* find_aggregate(std::string_view name);

enum class Duplicates : std::uint8_t { kKept, kDropped };

/// One typed use of an aggregate. It skips the rows in which an argument is NULL.
struct AggregateCall {
  const AggregateFunction* function = nullptr;
  /// The result's.
  Type type = Type::kBigint;
  /// Over the input's columns. None for `count(*)`; a quantile's fraction is not among them.
  std::vector<ExpressionPtr> arguments;
  double fraction = 0.5;
  Duplicates duplicates = Duplicates::kKept;
  /// The condition of FILTER (WHERE ...), or null.
  ExpressionPtr filter;

  AggregateKind kind() const { return function->kind; }
};

/// Checks and converts the arguments: none for `count(*)`. `filter` is a BOOLEAN or null. Throws
/// kTypeMismatch or kInvalidValue with no position.
AggregateCall make_aggregate_call(const AggregateFunction& function,
                                  std::vector<ExpressionPtr> arguments,
                                  Duplicates duplicates = Duplicates::kKept,
                                  ExpressionPtr filter = nullptr);

/// Whether both give the same result, so that one can stand for the other.
bool same_call(const AggregateCall& left, const AggregateCall& right);

/// As SQL, for EXPLAIN and error messages.
std::string to_string(const AggregateCall& call);

}  // namespace hermod::query
