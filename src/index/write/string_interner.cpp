#include "index/write/string_interner.h"

#include <bit>

namespace hermod::index {

std::uint32_t StringInterner::add(std::string_view string) {
  strings_.push_back(string);
  // A collision costs a mispredicted branch, so a table that fits the CPU's cache stays emptier.
  constexpr std::size_t kCachedSlots = 32 * 1024;
  const bool is_cached = slots_.size() < kCachedSlots;
  if (strings_.size() * (is_cached ? 8 : 2) > slots_.size()) {
    rebuild(slots_.size() * 4);
  }
  return static_cast<std::uint32_t>(strings_.size() - 1);
}

void StringInterner::rebuild(std::size_t capacity) {
  const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(capacity, Slot()));
  shift_ = 64 - std::countr_zero(capacity);
  for (const Slot& slot : old) {
    if (slot.length == kUnused) {
      continue;
    }
    std::size_t index = home_of(slot.key);
    while (slots_[index].length != kUnused) {
      index = (index + 1) & (capacity - 1);
    }
    slots_[index] = slot;
  }
}

}  // namespace hermod::index
