#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "base/vector.h"

namespace hermod::sort {

enum class Direction : std::uint8_t { kAscending, kDescending };
enum class Nulls : std::uint8_t { kLast, kFirst };

/// How one key orders rows. Strings compare by bytes, other values by their OrderedKey.
struct Ordering {
  Direction direction = Direction::kAscending;
  Nulls nulls = Nulls::kLast;

  bool descending() const { return direction == Direction::kDescending; }
  bool nulls_first() const { return nulls == Nulls::kFirst; }
  bool operator==(const Ordering&) const = default;
};

/// One step of an order: a column of a Batch.
struct SortKey {
  std::size_t column = 0;
  Ordering ordering;
};

using SortKeys = std::span<const SortKey>;

/// Positions in a sorted sequence, from `begin` up to but not including `end`. By default, all.
struct Ranks {
  static constexpr std::uint64_t kNoEnd = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t begin = 0;
  std::uint64_t end = kNoEnd;

  bool overlaps(std::uint64_t first, std::uint64_t count) const {
    return first < end && begin < first + count;
  }
  /// The same positions, counted as if the first `count` rows were not there.
  Ranks after(std::uint64_t count) const {
    return {begin > count ? begin - count : 0, end > count ? end - count : 0};
  }
};

/// The definition of the order, which every faster way must agree with. The two sides may be flat
/// or labelled, whatever the other is.
std::weak_ordering compare_values(const Vector& left, std::size_t left_row, const Vector& right,
                                  std::size_t right_row, Ordering ordering);
std::weak_ordering compare_rows(const Batch& left, std::size_t left_row, const Batch& right,
                                std::size_t right_row, SortKeys keys);

}  // namespace hermod::sort
