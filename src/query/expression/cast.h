#pragma once

#include "base/vector.h"

namespace hermod::query {

/// SQL's CAST. Throws kInvalidValue or kOverflow, quoting the first value that does not convert,
/// or kTypeMismatch if no value of that type could.
Vector cast_vector(const Vector& source, Type type);
Value cast_value(const Value& value, Type type);
/// Gives NULL for a value that does not convert.
Vector try_cast_vector(const Vector& source, Type type);

bool can_cast(Type from, Type to);

}  // namespace hermod::query
