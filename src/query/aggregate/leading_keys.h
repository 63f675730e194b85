#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/vector.h"
#include "sort/ordering.h"

namespace hermod::query {

/// For groups that are ordered by one of their keys, of which `count` are wanted. Once so many
/// distinct keys have been seen, rows with later ones need not be aggregated. One thread.
class LeadingKeys {
 public:
  /// With more, learning them would take too long.
  static constexpr std::size_t kMaxCount = 1024;

  /// `count` is at least 1.
  LeadingKeys(sort::Ordering ordering, std::size_t count) : ordering_(ordering), count_(count) {}

  /// The rows to aggregate, or nothing for all of them.
  std::optional<Buffer<std::uint32_t>> narrow(const Vector& keys);

  /// Groups with a later key may lack rows, and must be left out. Empty if none can.
  const Vector& cutoff() const { return cutoff_; }

 private:
  void learn(const Vector& keys, std::uint32_t row);

  const sort::Ordering ordering_;
  const std::size_t count_;
  /// The first distinct keys that a sample has shown, in order, each a vector of one value.
  std::vector<Vector> first_;
  Vector cutoff_;
  /// Batches pass unexamined for longer each time that examining one did not pay.
  std::size_t pause_ = 0;
  std::size_t batches_to_pass_ = 0;
};

}  // namespace hermod::query
