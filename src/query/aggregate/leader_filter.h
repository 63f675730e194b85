#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.h"
#include "base/vector.h"
#include "sort/ordering.h"

namespace hermod::query {

/// Watches values go by, and drops those that `count` of the values seen strictly precede. What it
/// lets through includes the first `count` in the order, and all their ties. One thread.
class LeaderFilter {
 public:
  /// `count` is at least 1.
  LeaderFilter(Type type, sort::Ordering ordering, std::size_t count)
      : ordering_(ordering), count_(count), leaders_(type) {}

  /// The rows that may still be among the first.
  Buffer<std::uint32_t> keep(const Vector& values);

 private:
  void tighten_cutoff();

  const sort::Ordering ordering_;
  const std::size_t count_;
  /// The first `count_` values so far, and those that have beaten the cutoff since it was set.
  VectorBuilder leaders_;
  /// The last of the first `count_`; empty until there are so many.
  Vector cutoff_;
};

}  // namespace hermod::query
