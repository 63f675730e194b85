#pragma once

#include <cstddef>
#include <cstdint>

#include "base/encoding.h"
#include "base/ordered_key.h"
#include "index/row_mask.h"

namespace hermod::index {

// Up to kBlockRows integers of 0 to 32 bits, packed so that vectors of any width unpack them with
// plain shifts. Integer i goes to lane i % 32; each lane is a stream of bits, lowest first, cut
// into 32-bit words; and the lanes' words are interleaved.
//
// Arrays given to these kernels have kBlockRows elements, whatever `count` is. Elements past
// `count` may be read and overwritten.
inline constexpr std::uint32_t kLanes = 32;

constexpr std::size_t lane_packed_bytes(std::uint32_t count, std::uint32_t width) {
  const std::size_t per_lane = (count + kLanes - 1) / kLanes;
  return (per_lane * width + 31) / 32 * kLanes * sizeof(std::uint32_t);
}

struct LanePacked {
  const char* bytes = nullptr;
  std::uint32_t count = 0;
  std::uint32_t width = 0;

  std::uint32_t at(std::uint32_t index) const {
    if (width == 0) {
      return 0;
    }
    const std::uint32_t bit = index / kLanes * width;
    const char* word = bytes + (bit / 32 * kLanes + index % kLanes) * sizeof(std::uint32_t);
    std::uint64_t bits = load<std::uint32_t>(word);
    if (bit % 32 + width > 32) {
      bits |= std::uint64_t{load<std::uint32_t>(word + kLanes * sizeof(std::uint32_t))} << 32;
    }
    return static_cast<std::uint32_t>((bits >> (bit % 32)) & ((std::uint64_t{1} << width) - 1));
  }
};

/// The values must fit the width.
void pack_lanes(std::uint32_t* values, std::uint32_t count, std::uint32_t width, Bytes& out);

/// out[i] = base + packed[i]
void unpack_lanes(LanePacked packed, std::uint32_t base, std::uint32_t* out);

/// The same for the integers in `wanted` alone, back to back. It may write kLanes / 2 more.
void unpack_selected(LanePacked packed, const RowMask& wanted, std::uint32_t base,
                     std::uint32_t* out);

/// The integers from `low` to `low + span`, found without storing any.
RowMask select_packed(LanePacked packed, std::uint32_t low, std::uint32_t span);

// The next three touch exactly `count` elements of `out`.

/// out[i] = base + slope * i + unit * values[i], wrapping.
void widen(const std::uint32_t* values, std::uint32_t count, std::uint64_t base,
           std::uint64_t slope, std::uint64_t unit, std::int64_t* out);

/// out[i] = (base + values[i]) / divisor, for values below 2^31.
void widen_decimals(const std::uint32_t* values, std::uint32_t count, double base, double divisor,
                    double* out);

/// Replaces each integer with the bits of the double that it is over `divisor`.
void divide_in_place(std::int64_t* slots, std::uint32_t count, double divisor);

/// Over all kBlockRows keys.
RowMask select_keys(const OrderedKey* keys, KeyRange range);

}  // namespace hermod::index
