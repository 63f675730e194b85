#include "index/format/number_block.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <optional>

#include "sort/key_kernels.h"

namespace hermod::index {
namespace {

using Integers = std::array<std::int64_t, kBlockRows>;
using Packed = std::array<std::uint32_t, kBlockRows>;

constexpr auto kPowersOfTen = [] {
  std::array<double, NumberHeader::kMaxScale + 1> powers{1};
  for (std::size_t scale = 1; scale < powers.size(); ++scale) {
    powers[scale] = powers[scale - 1] * 10;
  }
  return powers;
}();

/// Sums of integers below this are exact as doubles.
constexpr std::int64_t kExactInteger = std::int64_t{1} << 52;
/// Picking values one by one beats unpacking the whole block up to about so many.
constexpr std::uint32_t kFewValues = 32;

std::uint32_t low_width(std::uint32_t width) {
  return std::min(width, 32U);
}

std::int64_t slot_of_decimal(std::int64_t integer, std::uint8_t scale) {
  return std::bit_cast<std::int64_t>(static_cast<double>(integer) / kPowersOfTen[scale]);
}

/// The fewest decimal places that give back every double bit for bit.
std::uint8_t find_decimals(std::span<const std::int64_t> slots, Integers& integers) {
  for (std::uint8_t scale = 0; scale <= NumberHeader::kMaxScale; ++scale) {
    std::size_t done = 0;
    for (; done < slots.size(); ++done) {
      const double scaled = std::rint(std::bit_cast<double>(slots[done]) * kPowersOfTen[scale]);
      if (!(std::abs(scaled) < static_cast<double>(kExactInteger))) {
        return NumberHeader::kUnscaled;
      }
      integers[done] = static_cast<std::int64_t>(scaled);
      if (slot_of_decimal(integers[done], scale) != slots[done]) {
        break;
      }
    }
    if (done == slots.size()) {
      return scale;
    }
  }
  return NumberHeader::kUnscaled;
}

/// Sets `steps` to each integer's distance from `base`, in the largest unit that divides them all.
std::uint64_t divide_into_steps(std::span<const std::int64_t> integers, std::uint64_t base,
                                std::uint64_t span, Integers& steps) {
  const auto distance = [&](std::size_t i) {
    return static_cast<std::uint64_t>(integers[i]) - base;
  };
  std::uint64_t unit = span;
  for (std::size_t i = 0; i < integers.size() && unit > 1;) {
    steps[i] = static_cast<std::int64_t>(distance(i) / unit);
    if (distance(i) % unit == 0) {
      ++i;
    } else {
      unit = std::gcd(unit, distance(i));
      i = 0;
    }
  }
  if (unit > 1) {
    return unit;
  }
  for (std::size_t i = 0; i < integers.size(); ++i) {
    steps[i] = static_cast<std::int64_t>(distance(i));
  }
  return 1;
}

/// Takes the line from the first step to the last out of the steps, if that saves two bits.
/// A slope makes filters slower, so it has to earn its place.
void remove_slope(std::span<std::int64_t> steps, NumberHeader& header) {
  const auto count = static_cast<std::uint32_t>(steps.size());
  if (count <= kLanes || header.width < 2 || header.width > 60) {
    return;
  }
  const std::int64_t rise = steps.back() - steps.front();
  const std::int64_t slope = std::llround(static_cast<double>(rise) / (count - 1));
  if (slope == 0 || std::abs(rise) < std::int64_t{1} << (header.width - 2)) {
    return;
  }
  Integers rest;
  for (std::int64_t i = 0; i < count; ++i) {
    rest[i] = steps[i] - slope * i;
  }
  const KeyRange range = sort::range_with({}, {rest.data(), count});
  const auto width = static_cast<std::uint8_t>(std::bit_width(range.span()));
  if (width + 2 > header.width) {
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    steps[i] = rest[i] - range.min;
  }
  header.base += header.unit * static_cast<std::uint64_t>(range.min);
  header.slope = header.unit * static_cast<std::uint64_t>(slope);
  header.width = width;
}

void put_presence(const RowMask& present, std::size_t count, Bytes& out) {
  if (count < NumberHeader::kListedRows) {
    present.for_each([&](std::uint32_t row) { put_fixed(out, static_cast<std::uint16_t>(row)); });
  } else {
    put_fixed(out, present);
  }
}

void put_plane(std::span<const std::int64_t> steps, int shift, std::uint32_t width, Bytes& out) {
  Packed plane;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    plane[i] = static_cast<std::uint32_t>(static_cast<std::uint64_t>(steps[i]) >> shift);
  }
  pack_lanes(plane.data(), static_cast<std::uint32_t>(steps.size()), width, out);
}

}  // namespace

std::size_t NumberHeader::presence_bytes(std::uint32_t row_count) const {
  if (value_count == row_count) {
    return 0;
  }
  return value_count < kListedRows ? value_count * sizeof(std::uint16_t) : sizeof(RowMask);
}

std::size_t NumberHeader::block_bytes(std::uint32_t row_count) const {
  return presence_bytes(row_count) + lane_packed_bytes(value_count, low_width(width)) +
         lane_packed_bytes(value_count, width - low_width(width));
}

NumberHeader encode_numbers(Type type, std::span<const std::int64_t> slots, const RowMask& present,
                            std::uint32_t row_count, Bytes& out) {
  const auto count = static_cast<std::uint32_t>(slots.size());
  NumberHeader header{.offset = static_cast<std::uint32_t>(out.size()),
                      .value_count = static_cast<std::uint16_t>(count)};
  Integers decimals;
  if (type == Type::kDouble) {
    header.scale = find_decimals(slots, decimals);
  }
  const bool scaled = header.scale != NumberHeader::kUnscaled;
  const std::span integers(scaled ? decimals.data() : slots.data(), count);
  const KeyRange range = sort::range_with({}, integers);
  if (scaled) {
    header.keys = {key_of_slot(type, slot_of_decimal(range.min, header.scale)),
                   key_of_slot(type, slot_of_decimal(range.max, header.scale))};
  } else if (type == Type::kDouble) {
    for (const std::int64_t slot : slots) {
      header.keys.include(key_of_slot(type, slot));
    }
  } else {
    header.keys = range;
  }

  Integers steps;
  header.base = static_cast<std::uint64_t>(range.min);
  header.unit = divide_into_steps(integers, header.base, range.span(), steps);
  header.width = static_cast<std::uint8_t>(std::bit_width(range.span() / header.unit));
  remove_slope({steps.data(), count}, header);

  if (count < row_count) {
    put_presence(present, count, out);
  }
  put_plane({steps.data(), count}, 0, low_width(header.width), out);
  if (header.width > 32) {
    put_plane({steps.data(), count}, 32, header.width - 32, out);
  }
  return header;
}

NumberBlock::NumberBlock(const NumberHeader& header, std::uint32_t row_count,
                         std::string_view bytes)
    : header_(header),
      row_count_(row_count),
      presence_(bytes.data(), header.presence_bytes(row_count)),
      low_{bytes.data() + presence_.size(), header.value_count, low_width(header.width)},
      high_{low_.bytes + lane_packed_bytes(low_.count, low_.width), low_.count,
            header.width - low_.width} {}

RowMask NumberBlock::present() const {
  if (!has_nulls()) {
    return RowMask::first(row_count_);
  }
  if (header_.value_count >= NumberHeader::kListedRows) {
    return load<RowMask>(presence_.data());
  }
  RowMask rows;
  for (std::size_t offset = 0; offset < presence_.size(); offset += sizeof(std::uint16_t)) {
    rows.set(load<std::uint16_t>(presence_.data() + offset) % kBlockRows);
  }
  return rows;
}

std::int64_t NumberBlock::slot_at(std::uint32_t index) const {
  const std::uint64_t packed = low_.at(index) | std::uint64_t{high_.at(index)} << 32;
  const auto integer =
      static_cast<std::int64_t>(header_.base + header_.slope * index + header_.unit * packed);
  return header_.scale == NumberHeader::kUnscaled ? integer
                                                  : slot_of_decimal(integer, header_.scale);
}

void NumberBlock::scale(std::span<std::int64_t> integers) const {
  if (header_.scale != NumberHeader::kUnscaled) {
    divide_in_place(integers.data(), static_cast<std::uint32_t>(integers.size()),
                    kPowersOfTen[header_.scale]);
  }
}

void NumberBlock::finish(const std::uint32_t* packed, std::uint32_t count,
                         std::int64_t* slots) const {
  const auto base = static_cast<std::int64_t>(header_.base);
  const bool plain_decimals = header_.scale != NumberHeader::kUnscaled && header_.width < 32 &&
                              header_.slope == 0 && header_.unit == 1 && base > -kExactInteger &&
                              base < kExactInteger;
  if (plain_decimals) {
    widen_decimals(packed, count, static_cast<double>(base), kPowersOfTen[header_.scale],
                   reinterpret_cast<double*>(slots));
    return;
  }
  widen(packed, count, header_.base, header_.slope, header_.unit, slots);
  scale({slots, count});
}

void NumberBlock::decode(std::int64_t* slots) const {
  alignas(64) Packed packed;
  unpack_lanes(low_, 0, packed.data());
  if (high_.width == 0) {
    finish(packed.data(), low_.count, slots);
    return;
  }
  widen(packed.data(), low_.count, header_.base, header_.slope, header_.unit, slots);
  unpack_lanes(high_, 0, packed.data());
  const std::uint64_t high_unit = header_.unit << 32;
  for (std::size_t i = 0; i < low_.count; ++i) {
    slots[i] =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(slots[i]) + high_unit * packed[i]);
  }
  scale({slots, low_.count});
}

void NumberBlock::decode(const Selection& indexes, std::int64_t* slots) const {
  if (indexes.size() == header_.value_count) {
    decode(slots);
  } else if (indexes.size() <= kFewValues) {
    for (const std::uint32_t index : indexes) {
      *slots++ = slot_at(index);
    }
  } else if (high_.width == 0 && header_.slope == 0) {
    alignas(64) std::array<std::uint32_t, kBlockRows + kLanes> wanted;
    unpack_selected(low_, indexes.mask(), 0, wanted.data());
    finish(wanted.data(), indexes.size(), slots);
  } else {
    alignas(64) Integers all;
    decode(all.data());
    std::transform(indexes.begin(), indexes.end(), slots,
                   [&](std::uint32_t index) { return all[index]; });
  }
}

RowMask NumberBlock::select(KeyRange range) const {
  std::uint64_t low = KeyRange{header_.keys.min, std::max(range.min, header_.keys.min)}.span();
  std::uint64_t high = KeyRange{header_.keys.min, std::min(range.max, header_.keys.max)}.span();
  if (header_.unit > 1) {
    low = low / header_.unit + (low % header_.unit == 0 ? 0 : 1);
    high /= header_.unit;
  }
  if (low > high) {
    return {};
  }
  return select_packed(low_, static_cast<std::uint32_t>(low),
                       static_cast<std::uint32_t>(high - low));
}

void NumberBlock::decode_labels(const Selection& indexes, std::uint32_t* labels) const {
  const auto base = static_cast<std::uint32_t>(header_.base);
  if (!is_narrow() || header_.unit != 1 || indexes.size() <= kFewValues) {
    alignas(64) Integers slots;
    decode(indexes, slots.data());
    std::copy_n(slots.begin(), indexes.size(), labels);
  } else if (indexes.size() == kBlockRows) {
    unpack_lanes(low_, base, labels);
  } else {
    unpack_selected(low_, indexes.mask(), base, labels);
  }
}

}  // namespace hermod::index
