#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/vector.h"
#include "query/aggregate/row_groups.h"

namespace hermod::query {

/// The values that one key may take, besides NULL: some integers, or the labels of a dictionary.
struct KeyDomain {
  Type type = Type::kBigint;
  /// Empty if the key is always NULL.
  KeyRange range;
  /// The integers lie so far apart, from the least on, as buckets of time do.
  std::uint64_t step = 1;
  /// Null unless the key is a string.
  std::shared_ptr<const Dictionary> dictionary;

  /// With NULL. The space must not be too large.
  std::size_t size() const { return range.empty() ? 1 : range.span() / step + 2; }
};

/// Counts the steps from a domain's least integer with no division: for one that lies between two
/// steps or before the first, the count comes out larger than any in the domain.
class StepCounter {
 public:
  explicit StepCounter(const KeyDomain& domain);

  std::uint64_t operator()(OrderedKey key) const {
    return std::rotr((static_cast<std::uint64_t>(key) - least_) * inverse_, shift_);
  }

 private:
  std::uint64_t least_;
  /// The step is an odd number times 2^shift_, and inverse_ times that number is 1, modulo 2^64.
  int shift_;
  std::uint64_t inverse_;
};

/// Every combination of some keys' values. If there are few enough, each can have a place in an
/// array, and no hashing is needed.
class KeySpace {
 public:
  /// Beyond this, a table of just the keys in use is more likely to stay in the caches.
  static constexpr std::size_t kMaxSize = 8 << 20;
  /// For labels crossed with other keys, which fill little of a space that lasts for one segment.
  static constexpr std::size_t kMaxCrossedSize = 512 << 10;

  /// The space of no keys, which has one combination.
  KeySpace() = default;
  /// One that holds these rows. Nothing if a key is a double or a flat string, or if it would be
  /// too large.
  static std::optional<KeySpace> of(Columns keys);

  const std::vector<KeyDomain>& domains() const { return domains_; }
  std::size_t size() const { return size_; }

  bool covers(Columns keys) const;
  bool covers(const KeySpace& other) const;
  /// The least space that covers both, unless their dictionaries differ or it would be too large.
  std::optional<KeySpace> united(const KeySpace& other) const;
  /// With a margin around the integers, if there is room for it, since the next segment's or
  /// batch's are likely to differ a little.
  KeySpace padded() const;

 private:
  static std::optional<KeySpace> of_domains(std::vector<KeyDomain> domains);

  std::vector<KeyDomain> domains_;
  std::size_t size_ = 1;
};

}  // namespace hermod::query
