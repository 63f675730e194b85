#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/buffer.h"
#include "base/encoding.h"

namespace hermod {

/// For each byte, the positions of its set bits, first to last.
alignas(32) inline constexpr auto kSetBits = [] {
  std::array<std::array<std::uint32_t, 8>, 256> table{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::size_t count = 0;
    for (std::uint32_t bit = 0; bit < 8; ++bit) {
      if (((byte >> bit) & 1) != 0) {
        table[byte][count++] = bit;
      }
    }
  }
  return table;
}();

/// Appends `first` plus the position of each set bit, and returns the new end. It writes up to
/// eight more, which leaves no branch to mispredict.
inline std::uint32_t* append_set_bits(std::uint64_t bits, std::uint32_t first, std::uint32_t* out) {
#pragma GCC unroll 8
  for (std::uint32_t shift = 0; shift < 64; shift += 8) {
    const auto byte = static_cast<std::uint8_t>(bits >> shift);
    std::array<std::uint32_t, 8> positions = kSetBits[byte];
    for (std::uint32_t& position : positions) {
      position += first + shift;
    }
    std::memcpy(out, positions.data(), sizeof positions);
    out += std::popcount(byte);
  }
  return out;
}

/// Sets `rows` to those below `count` that pass. Many are tested before any is stored, so their
/// loads overlap, and none waits to learn where an earlier row's store goes.
template <typename Test>
void list_rows_where(std::size_t count, Test passes, Buffer<std::uint32_t>& rows) {
  static_assert(kBufferPadding >= sizeof kSetBits[0]);
  rows.resize(count);
  std::uint32_t* out = rows.data();
  std::uint32_t first = 0;
  for (; first + 64 <= count; first += 64) {
    std::uint64_t bits = 0;
#pragma GCC unroll 8
    for (std::uint32_t row = first + 64; row > first; --row) {
      bits = 2 * bits + (passes(row - 1) ? 1 : 0);
    }
    out = bits == 0 ? out : append_set_bits(bits, first, out);
  }
  for (; first < count; ++first) {
    *out = first;
    out += passes(first) ? 1 : 0;
  }
  rows.resize(out - rows.data());
}

/// The same for flags that are 0 or 1, with rows counted from `first`. It tests eight at once.
inline void list_flagged_rows(std::span<const std::uint8_t> flags, std::uint32_t first,
                              Buffer<std::uint32_t>& rows) {
  constexpr std::uint64_t kGather = 0x0102040810204080;
  rows.resize(flags.size());
  std::uint32_t* out = rows.data();
  for (; flags.size() >= 64; flags = flags.subspan(64), first += 64) {
    std::uint64_t bits = 0;
#pragma GCC unroll 8
    for (std::size_t place = 0; place < 64; place += 8) {
      bits |= load<std::uint64_t>(reinterpret_cast<const char*>(&flags[place])) * kGather >>
              56 << place;
    }
    out = bits == 0 ? out : append_set_bits(bits, first, out);
  }
  for (const std::uint8_t flag : flags) {
    *out = first++;
    out += flag;
  }
  rows.resize(out - rows.data());
}

}  // namespace hermod
