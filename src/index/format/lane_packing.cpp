#include "index/format/lane_packing.h"

#include <algorithm>
#include <bit>

#include "base/row_list.h"

// Highway includes this file once for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "index/format/lane_packing.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hermod::index::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<std::uint32_t, kLanes>;

/// Calls visit(first, lane, integers) for each vector: integers first + lane and on.
template <typename Visitor>
HWY_INLINE void for_each_vector(LanePacked packed, Visitor&& visit) {
  const Words tag;
  const auto* words = reinterpret_cast<const std::uint32_t*>(packed.bytes);
  const auto mask = hn::Set(tag, ~std::uint32_t{0} >> (32 - packed.width));
  for (std::uint32_t first = 0, bit = 0; first < packed.count; first += kLanes) {
    const std::uint32_t* low = words + bit / 32 * kLanes;
    const int shift = static_cast<int>(bit % 32);
    if (shift + packed.width <= 32) {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(tag)) {
        visit(first, lane, hn::And(hn::ShiftRightSame(hn::LoadU(tag, low + lane), shift), mask));
      }
    } else {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(tag)) {
        const auto head = hn::ShiftRightSame(hn::LoadU(tag, low + lane), shift);
        const auto tail = hn::ShiftLeftSame(hn::LoadU(tag, low + kLanes + lane), 32 - shift);
        visit(first, lane, hn::And(hn::Or(head, tail), mask));
      }
    }
    bit += packed.width;
  }
}

template <typename Tag, typename Mask>
HWY_INLINE std::uint64_t bits_of(Tag tag, Mask mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

void pack(const std::uint32_t* values, std::uint32_t count, std::uint32_t width, char* out) {
  const Words tag;
  for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(tag)) {
    std::uint32_t* word = reinterpret_cast<std::uint32_t*>(out) + lane;
    auto pending = hn::Zero(tag);
    int filled = 0;
    for (std::uint32_t first = 0; first < count; first += kLanes) {
      const auto next = hn::LoadU(tag, values + first + lane);
      pending = hn::Or(pending, hn::ShiftLeftSame(next, filled));
      filled += static_cast<int>(width);
      if (filled >= 32) {
        hn::StoreU(pending, tag, word);
        word += kLanes;
        filled -= 32;
        pending = filled == 0 ? hn::Zero(tag)
                              : hn::ShiftRightSame(next, static_cast<int>(width) - filled);
      }
    }
    if (filled > 0) {
      hn::StoreU(pending, tag, word);
    }
  }
}

void unpack(LanePacked packed, std::uint32_t base, std::uint32_t* out) {
  const Words tag;
  const auto bases = hn::Set(tag, base);
  for_each_vector(packed, [&](std::uint32_t first, std::size_t lane, auto integers) HWY_ATTR {
    hn::StoreU(hn::Add(integers, bases), tag, out + first + lane);
  });
}

/// Moves the lanes whose bits are set to the front.
HWY_INLINE hn::Vec<Words> compress(hn::Vec<Words> integers, std::uint64_t bits) {
  const Words tag;
  if constexpr (hn::MaxLanes(tag) <= 8) {
    // Without AVX-512, Highway's Compress copies a whole table to the stack at each call.
    return hn::TableLookupLanes(integers, hn::SetTableIndices(tag, kSetBits[bits].data()));
  } else {
    return hn::Compress(integers, hn::LoadMaskBits(tag, reinterpret_cast<std::uint8_t*>(&bits)));
  }
}

void unpack_some(LanePacked packed, const RowMask& wanted, std::uint32_t base, std::uint32_t* out) {
  const Words tag;
  const auto bases = hn::Set(tag, base);
  const char* mask = reinterpret_cast<const char*>(wanted.words.data());
  for_each_vector(packed, [&](std::uint32_t first, std::size_t lane, auto integers) HWY_ATTR {
    const std::uint64_t bits = (load<std::uint32_t>(mask + first / 8) >> lane) &
                               ((std::uint64_t{1} << hn::Lanes(tag)) - 1);
    hn::StoreU(compress(hn::Add(integers, bases), bits), tag, out);
    out += hwy::PopCount(bits);
  });
}

void select(LanePacked packed, std::uint32_t low, std::uint32_t span, RowMask& out) {
  const Words tag;
  const auto lows = hn::Set(tag, low);
  const auto spans = hn::Set(tag, span);
  char* target = reinterpret_cast<char*>(out.words.data());
  std::uint32_t bits = 0;
  for_each_vector(packed, [&](std::uint32_t first, std::size_t lane, auto integers) HWY_ATTR {
    const auto distance = hn::Sub(integers, lows);
    bits |= bits_of(tag, hn::Eq(hn::Min(distance, spans), distance)) << lane;
    if (lane + hn::Lanes(tag) == kLanes) {
      store(target + first / 8, std::exchange(bits, 0));
    }
  });
}

void select_wide(const OrderedKey* keys, KeyRange range, RowMask& out) {
  const hn::CappedTag<OrderedKey, 64> tag;
  const auto mins = hn::Set(tag, range.min);
  const auto maxes = hn::Set(tag, range.max);
  for (std::uint64_t& word : out.words) {
    std::uint64_t outside = 0;
    for (std::size_t lane = 0; lane < 64; lane += hn::Lanes(tag)) {
      const auto some = hn::LoadU(tag, keys + lane);
      outside |= bits_of(tag, hn::Or(hn::Lt(some, mins), hn::Gt(some, maxes))) << lane;
    }
    word = ~outside;
    keys += 64;
  }
}

// The compiler vectorises the remaining loops, for each instruction set.

void widen_integers(const std::uint32_t* HWY_RESTRICT values, std::uint32_t count,
                    std::uint64_t base, std::uint64_t slope, std::uint64_t unit,
                    std::int64_t* HWY_RESTRICT out) {
  if (slope == 0 && unit == 1) {
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = static_cast<std::int64_t>(base + values[i]);
    }
    return;
  }
  for (std::size_t i = 0; i < count; ++i, base += slope) {
    out[i] = static_cast<std::int64_t>(base + unit * values[i]);
  }
}

void widen_to_doubles(const std::uint32_t* HWY_RESTRICT values, std::uint32_t count, double base,
                      double divisor, double* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < count; ++i) {
    out[i] = (base + static_cast<std::int32_t>(values[i])) / divisor;
  }
}

void divide_slots(std::int64_t* slots, std::uint32_t count, double divisor) {
  for (std::size_t i = 0; i < count; ++i) {
    slots[i] = std::bit_cast<std::int64_t>(static_cast<double>(slots[i]) / divisor);
  }
}

}  // namespace hermod::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hermod::index {

HWY_EXPORT(pack);
HWY_EXPORT(unpack);
HWY_EXPORT(unpack_some);
HWY_EXPORT(select);
HWY_EXPORT(select_wide);
HWY_EXPORT(widen_integers);
HWY_EXPORT(widen_to_doubles);
HWY_EXPORT(divide_slots);

void pack_lanes(std::uint32_t* values, std::uint32_t count, std::uint32_t width, Bytes& out) {
  if (width > 0) {
    std::fill(values + count, values + (count + kLanes - 1) / kLanes * kLanes, 0);
    HWY_DYNAMIC_DISPATCH(pack)(values, count, width, out.extend(lane_packed_bytes(count, width)));
  }
}

void unpack_lanes(LanePacked packed, std::uint32_t base, std::uint32_t* out) {
  if (packed.width == 0) {
    std::fill_n(out, packed.count, base);
  } else {
    HWY_DYNAMIC_DISPATCH(unpack)(packed, base, out);
  }
}

void unpack_selected(LanePacked packed, const RowMask& wanted, std::uint32_t base,
                     std::uint32_t* out) {
  if (packed.width == 0) {
    std::fill_n(out, wanted.count(), base);
  } else {
    HWY_DYNAMIC_DISPATCH(unpack_some)(packed, wanted, base, out);
  }
}

RowMask select_packed(LanePacked packed, std::uint32_t low, std::uint32_t span) {
  RowMask selected;
  if (packed.width == 0) {
    return low == 0 ? RowMask::first(packed.count) : selected;
  }
  HWY_DYNAMIC_DISPATCH(select)(packed, low, span, selected);
  if (packed.count < kBlockRows) {
    selected &= RowMask::first(packed.count);
  }
  return selected;
}

void widen(const std::uint32_t* values, std::uint32_t count, std::uint64_t base,
           std::uint64_t slope, std::uint64_t unit, std::int64_t* out) {
  HWY_DYNAMIC_DISPATCH(widen_integers)(values, count, base, slope, unit, out);
}

void widen_decimals(const std::uint32_t* values, std::uint32_t count, double base, double divisor,
                    double* out) {
  HWY_DYNAMIC_DISPATCH(widen_to_doubles)(values, count, base, divisor, out);
}

void divide_in_place(std::int64_t* slots, std::uint32_t count, double divisor) {
  HWY_DYNAMIC_DISPATCH(divide_slots)(slots, count, divisor);
}

RowMask select_keys(const OrderedKey* keys, KeyRange range) {
  RowMask selected;
  HWY_DYNAMIC_DISPATCH(select_wide)(keys, range, selected);
  return selected;
}

}  // namespace hermod::index
#endif
