#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.h"

namespace hermod::index {

/// Numbers distinct strings in the order of their first appearance. Every label and word that is
/// ingested passes through here.
class StringInterner {
 public:
  StringInterner() { rebuild(kFirstCapacity); }

  std::uint32_t size() const { return static_cast<std::uint32_t>(ends_.size() - 1); }
  /// Valid until the next intern().
  std::string_view string(std::uint32_t id) const {
    return {bytes_.data() + ends_[id], ends_[id + 1] - ends_[id]};
  }

  /// Appends the id of each string. They must be followed by kBufferPadding readable bytes.
  /// Many at a time are faster, since the table is then read ahead.
  void intern(std::span<const std::string_view> strings, Buffer<std::uint32_t>& ids);

 private:
  static constexpr std::size_t kFirstCapacity = 256;
  static constexpr std::uint32_t kUnused = ~std::uint32_t{0};

  struct Slot {
    /// A string of up to eight bytes is its own key. A longer one has its hash.
    std::uint64_t key = 0;
    std::uint32_t length = kUnused;
    std::uint32_t id = 0;
  };

  std::size_t home_of(std::uint64_t key) const {
    return ((key ^ key >> 32) * 0x9e3779b97f4a7c15) >> shift_;
  }
  std::uint32_t find_or_add(std::string_view wanted, std::uint64_t key);
  std::uint32_t add(std::string_view added);
  void rebuild(std::size_t capacity);

  Buffer<Slot> slots_;
  int shift_ = 0;
  /// The strings are copied together, so that comparing and sorting them stays in the cache.
  Bytes bytes_;
  Buffer<std::uint32_t> ends_{1, 0};
};

}  // namespace hermod::index
