#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"
#include "base/encoding.h"
#include "base/hash.h"

namespace hermod::index {

/// Numbers distinct strings in the order of their first appearance. It runs for every label and
/// word that is ingested, so a string of up to eight bytes is handled as one integer.
///
/// Strings are borrowed, and must be followed by kBufferPadding readable bytes.
class StringInterner {
 public:
  StringInterner() { rebuild(kFirstCapacity); }

  const Buffer<std::string_view>& strings() const { return strings_; }

  std::uint32_t intern(std::string_view string) {
    const auto length = static_cast<std::uint32_t>(string.size());
    const bool is_short = length <= sizeof(std::uint64_t);
    const std::uint64_t key = is_short ? short_key(string) : hash_bytes(string);
    for (std::size_t index = home_of(key);; index = (index + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[index];
      if (slot.key == key && slot.length == length && (is_short || strings_[slot.id] == string)) {
        return slot.id;
      }
      if (slot.length == kUnused) {
        slot = {key, length, static_cast<std::uint32_t>(strings_.size())};
        return add(string);
      }
    }
  }

 private:
  static constexpr std::size_t kFirstCapacity = 256;
  static constexpr std::uint32_t kUnused = ~std::uint32_t{0};

  struct Slot {
    /// The bytes of a short string, or the hash of a long one.
    std::uint64_t key = 0;
    std::uint32_t length = kUnused;
    std::uint32_t id = 0;
  };

  static std::uint64_t short_key(std::string_view string) {
    return string.empty() ? 0 : load<std::uint64_t>(string.data()) << (64 - 8 * string.size());
  }

  std::size_t home_of(std::uint64_t key) const {
    return ((key ^ key >> 32) * 0x9e3779b97f4a7c15) >> shift_;
  }

  std::uint32_t add(std::string_view string);
  void rebuild(std::size_t capacity);

  Buffer<Slot> slots_;
  int shift_ = 0;
  Buffer<std::string_view> strings_;
};

}  // namespace hermod::index
