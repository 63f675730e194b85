#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/vector.h"
#include "query/expression/expression.h"

namespace hermod::query {

// These check and convert types, fold constants and give the normal form. They throw kTypeMismatch
// or kInvalidValue with no position; the binder adds it. A constant NULL fits any type.

ExpressionPtr make_input(std::size_t input, Type type, std::string name = {});
ExpressionPtr make_constant(Value value);
/// An input that holds the values of `source`.
ExpressionPtr make_input_for(std::size_t input, const Expression& source, std::string name);
ExpressionPtr make_string(std::string_view text);
ExpressionPtr make_bigint(std::int64_t value);

ExpressionPtr refined(ExpressionPtr expression, Refinement refinement);
/// The refinement that all of them have, NULL constants aside.
Refinement common_refinement(std::span<const ExpressionPtr> expressions);

/// A constant takes the type of the other side. BIGINT and DOUBLE are compared exactly.
ExpressionPtr make_comparison(Comparison comparison, ExpressionPtr left, ExpressionPtr right);
ExpressionPtr make_in(const ExpressionPtr& operand, std::vector<ExpressionPtr> list);
/// IN over the rows of a subquery, which has given `values` in any number of pieces.
ExpressionPtr make_in_values(ExpressionPtr operand, std::span<const Vector> values);
/// The set's keys are of the operand's type.
ExpressionPtr make_in_set(ExpressionPtr operand, ValueSet set);
ExpressionPtr make_is_null(ExpressionPtr operand);
/// On TEXT, a pattern with no wildcard is a match.
ExpressionPtr make_like(ExpressionPtr operand, LikePattern pattern);
ExpressionPtr make_match(std::vector<ExpressionPtr> texts, std::string query);

/// The expression as a BOOLEAN, as WHERE needs it: a number is true unless it is 0.
ExpressionPtr make_condition(ExpressionPtr expression);
ExpressionPtr make_not(ExpressionPtr condition);
/// TRUE if there are no parts.
ExpressionPtr make_and(std::vector<ExpressionPtr> parts);
/// FALSE if there are no parts.
ExpressionPtr make_or(std::vector<ExpressionPtr> parts);

/// Condition, result, condition, result, ..., and the ELSE result.
ExpressionPtr make_case(std::vector<ExpressionPtr> children);
ExpressionPtr make_coalesce(std::vector<ExpressionPtr> choices);

/// The expression itself if it has that type.
ExpressionPtr make_cast(ExpressionPtr operand, Type type);
ExpressionPtr make_try_cast(ExpressionPtr operand, Type type);

/// A scalar function or an operator (`+`, `||`) by name. Throws kUnknownFunction.
ExpressionPtr make_call(std::string_view name, std::vector<ExpressionPtr> arguments);

/// The type that holds values of both without an explicit CAST, if there is one.
std::optional<Type> common_type(Type left, Type right);
/// Converts all to one type, as the branches of CASE are; constants give way to the others.
Type unify_types(std::span<ExpressionPtr> expressions);

}  // namespace hermod::query
