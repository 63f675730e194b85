#pragma once

#include <cstdint>
#include <span>

#include "proto/fragment.pb.h"
#include "query/expression/expression.h"

namespace hermod::query {

/// Whether another node would make the same expression of to_wire(). A look-up in the result of a
/// subquery, for one, exists only here.
bool can_travel(const ExpressionPtr& expression);

proto::PlanExpression to_wire(const Expression& expression);
/// Binds each function anew. `inputs` are the types of the columns that it may read. Throws Error.
ExpressionPtr from_wire(const proto::PlanExpression& sent, std::span<const Type> inputs);

/// Throws kDamagedData unless the condition holds.
void check_sent_plan(bool is_sound);
Type type_from_wire(std::uint32_t sent);

}  // namespace hermod::query
