#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "query/aggregate/row_groups.h"
#include "query/aggregate/zeroed_array.h"

namespace hermod::query {

/// Open addressing from hashes to group numbers, for an index that keeps the keys itself. A slot
/// holds the upper half of the hash, so growing reads no key, and a probe rarely reads a wrong one.
class SlotTable {
 public:
  /// The most that it holds during reserve(groups).
  std::size_t bytes_for(std::size_t groups) const { return slots_.bytes_for(slots_for(groups)); }
  void reserve(std::size_t groups);

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[home_of(tag_of(hash))]); }

  /// The group that most likely has this hash, or else 0. It takes no branch.
  GroupNumber guess(std::uint64_t hash) const {
    const std::uint32_t tag = tag_of(hash);
    const Slot slot = slots_[home_of(tag)];
    return slot.group & -static_cast<GroupNumber>(slot.tag == tag);
  }

  /// The group with this hash for which is_match(group); if there is none, it adds `fresh`.
  template <typename IsMatch>
  GroupNumber find_or_add(std::uint64_t hash, GroupNumber fresh, IsMatch is_match) {
    const std::uint32_t tag = tag_of(hash);
    for (std::size_t place = home_of(tag);; place = next_to(place)) {
      Slot& slot = slots_[place];
      if (slot.tag == tag && is_match(slot.group)) {
        return slot.group;
      }
      if (slot.tag == 0) {
        slot = {.tag = tag, .group = fresh};
        return fresh;
      }
    }
  }

 private:
  struct Slot {
    /// 0 if the slot is free.
    std::uint32_t tag;
    GroupNumber group;
  };

  /// At most half of the slots are in use; while they fit a core's cache, a quarter.
  static std::size_t slots_for(std::size_t groups) {
    constexpr std::size_t kCachedSlots = 64 << 10;
    return std::bit_ceil(std::max(groups * 2, std::min(groups * 4, kCachedSlots)));
  }
  static std::uint32_t tag_of(std::uint64_t hash) { return (hash >> 32) | 1; }
  std::size_t home_of(std::uint32_t tag) const { return (tag * slots_.capacity()) >> 32; }
  std::size_t next_to(std::size_t place) const { return (place + 1) & (slots_.capacity() - 1); }

  ZeroedArray<Slot> slots_;
};

}  // namespace hermod::query
