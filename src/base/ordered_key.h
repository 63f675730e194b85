#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "base/type.h"

namespace hermod {

/// A value as an integer that compares as the value does, so that one kernel serves every type.
/// Integers, times, booleans and labels are their own keys.
using OrderedKey = std::int64_t;
inline constexpr OrderedKey kMinKey = std::numeric_limits<OrderedKey>::min();
inline constexpr OrderedKey kMaxKey = std::numeric_limits<OrderedKey>::max();

/// Both ends are inside. Empty if min > max.
struct KeyRange {
  OrderedKey min = kMaxKey;
  OrderedKey max = kMinKey;

  bool empty() const { return min > max; }
  bool contains(OrderedKey key) const { return min <= key && key <= max; }
  bool covers(KeyRange other) const { return min <= other.min && other.max <= max; }
  bool overlaps(KeyRange other) const {
    return !empty() && !other.empty() && min <= other.max && other.min <= max;
  }
  /// max - min, which cannot overflow. The range must not be empty.
  std::uint64_t span() const {
    return static_cast<std::uint64_t>(max) - static_cast<std::uint64_t>(min);
  }
  void include(OrderedKey key) {
    min = key < min ? key : min;
    max = key > max ? key : max;
  }
};

/// As in DuckDB, -0 equals 0, and all NaNs are equal and above infinity.
inline OrderedKey key_of_double(double value) {
  if (value != value) {
    value = std::numeric_limits<double>::quiet_NaN();
  }
  const auto bits = std::bit_cast<std::int64_t>(value + 0.0);
  return bits ^ ((bits >> 63) & kMaxKey);
}

inline double double_of_key(OrderedKey key) {
  return std::bit_cast<double>(key ^ ((key >> 63) & kMaxKey));
}

inline OrderedKey key_of_slot(Type type, std::int64_t slot) {
  return type == Type::kDouble ? key_of_double(std::bit_cast<double>(slot)) : slot;
}

inline std::int64_t slot_of_key(Type type, OrderedKey key) {
  return type == Type::kDouble ? std::bit_cast<std::int64_t>(double_of_key(key)) : key;
}

}  // namespace hermod
