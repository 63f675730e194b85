#pragma once

#include <cstdint>

#include "base/time_unit.h"
#include "query/operator/operator.h"

namespace hermod::query {

/// Numbers or times from `first`, as far as `last`.
struct Series {
  Type type = Type::kBigint;
  std::int64_t first = 0;
  std::int64_t last = 0;
  /// Not zero, and its measures have one sign. Numbers move by its nanoseconds.
  Interval step;

  bool rises() const { return step.months > 0 || step.nanoseconds > 0; }
};

OperatorPtr make_series(Series series);

}  // namespace hermod::query
