#pragma once

#include <cstdint>
#include <optional>

#include "query/expression/expression.h"

namespace hermod::query {

// For those who build expressions; everyone else uses build.h.

/// Shares a node whose children have the right types, or its value if they are all constant.
/// Throws kLimitExceeded if the tree is too large or too high to walk.
ExpressionPtr finish_node(Expression node);

/// The value of a node's kernel for one value of its rising child. The others are constant.
std::int64_t rising_value_at(const Expression& node, std::int64_t slot);
/// Whether rising_value_at() applies, and to a child whose slots are in order.
bool rises_with_slots(const Expression& node);

inline bool is_null_constant(const Expression& expression) {
  return expression.is_constant() && expression.value.is_null();
}

/// The expression, cut short for an error message, and its type.
std::string describe_operand(const Expression& expression);

}  // namespace hermod::query
