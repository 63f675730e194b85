#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/ordered_key.h"

namespace hermod::sort {

/// How the rows of a sample are picked. The numbers are stored.
enum class Sampler : std::uint8_t {
  /// Any row is as likely as another, however the rows lie.
  kRandom = 0,
  /// The first rows of each split. It reads the least, and is misled by sorted splits.
  kSplit = 1,
  /// Rows at even distances. It is exact on sorted splits, and misled by periodic ones.
  kInterval = 2,
};

/// Picks `count` rows, or all if there are no more, from splits of the given sizes; each gives in
/// proportion to its size. Returns the rising rows of each split, the same for the same arguments.
std::vector<std::vector<std::uint32_t>> pick_sample(Sampler sampler,
                                                    std::span<const std::uint32_t> split_rows,
                                                    std::size_t count);

/// Cuts all keys into consecutive ranges, numbered from 0. Equal keys share a range.
class Boundaries {
 public:
  /// One range.
  Boundaries() = default;
  /// From the last key of each range but the last, rising.
  explicit Boundaries(std::vector<OrderedKey> last_keys) : last_keys_(std::move(last_keys)) {}
  /// Ranges with about equal shares of the sample. There are fewer only if it has too few keys.
  static Boundaries of_sample(std::vector<OrderedKey> sample, std::size_t ranges);

  const std::vector<OrderedKey>& last_keys() const { return last_keys_; }
  std::size_t range_count() const { return last_keys_.size() + 1; }
  std::size_t range_of(OrderedKey key) const;
  /// How many of the keys the fullest range has.
  std::size_t largest_share(std::span<const OrderedKey> keys) const;

 private:
  std::vector<OrderedKey> last_keys_;
};

}  // namespace hermod::sort
