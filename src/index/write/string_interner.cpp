#include "index/write/string_interner.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/encoding.h"

namespace hermod::index {
namespace {

constexpr std::size_t kWordBytes = sizeof(std::uint64_t);

/// The eight bytes at `offset`, or the last eight if the string ends before those do.
std::uint64_t word_of(std::string_view string, std::size_t offset) {
  return load<std::uint64_t>(string.data() + std::min(offset, string.size() - kWordBytes));
}

std::uint64_t key_of(std::string_view string) {
  if (string.size() <= kWordBytes) {
    return string.empty() ? 0 : load<std::uint64_t>(string.data()) << (64 - 8 * string.size());
  }
  std::uint64_t hash = 0;
  for (std::size_t offset = 0; offset < string.size(); offset += kWordBytes) {
    const __uint128_t product = __uint128_t{hash ^ word_of(string, offset)} * 0xd6e8feb86659fd93;
    hash = static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
  }
  return hash;
}

/// For strings of one length, above eight. Most are too short to be worth a call to memcmp.
bool are_equal(std::string_view left, std::string_view right) {
  std::uint64_t difference = 0;
  for (std::size_t offset = 0; offset < left.size(); offset += kWordBytes) {
    difference |= word_of(left, offset) ^ word_of(right, offset);
  }
  return difference == 0;
}

}  // namespace

inline std::uint32_t StringInterner::find_or_add(std::string_view wanted, std::uint64_t key) {
  const auto length = static_cast<std::uint32_t>(wanted.size());
  for (std::size_t index = home_of(key);; index = (index + 1) & (slots_.size() - 1)) {
    Slot& slot = slots_[index];
    if (slot.key == key && slot.length == length &&
        (length <= kWordBytes || are_equal(wanted, string(slot.id)))) {
      return slot.id;
    }
    if (slot.length == kUnused) {
      slot = {key, length, size()};
      return add(wanted);
    }
  }
}

void StringInterner::intern(std::span<const std::string_view> strings, Buffer<std::uint32_t>& ids) {
  std::array<std::uint64_t, 128> keys;
  while (!strings.empty()) {
    const std::size_t count = std::min(keys.size(), strings.size());
    for (std::size_t index = 0; index < count; ++index) {
      keys[index] = key_of(strings[index]);
      __builtin_prefetch(&slots_[home_of(keys[index])]);
    }
    std::uint32_t* found = ids.extend(count);
    for (std::size_t index = 0; index < count; ++index) {
      found[index] = find_or_add(strings[index], keys[index]);
    }
    strings = strings.subspan(count);
  }
}

std::uint32_t StringInterner::add(std::string_view added) {
  bytes_.append(added);
  HERMOD_CHECK(std::in_range<std::uint32_t>(bytes_.size()));
  ends_.push_back(static_cast<std::uint32_t>(bytes_.size()));
  // A collision costs a mispredicted branch, so a table that fits the CPU's cache stays emptier.
  constexpr std::size_t kCachedSlots = 32 * 1024;
  if (size() * (slots_.size() < kCachedSlots ? 8U : 2U) > slots_.size()) {
    rebuild(slots_.size() * 4);
  }
  return size() - 1;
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
