#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "base/ordered_key.h"
#include "index/format/lane_packing.h"
#include "index/row_mask.h"

namespace hermod::index {

/// Describes one block of numbers; stored as it is. The block's NULLs are left out, and its
/// value i is made from the integer base + slope * i + unit * packed[i], wrapping. That covers
/// small ranges, round times and rising series, and keeps every value one step from its row.
///
/// The block's bytes are: which rows have a value, unless all do (under kListedRows values as
/// 16-bit row numbers, else as a RowMask); the low 32 bits of `packed`; the rest of its bits.
struct NumberHeader {
  /// A `scale` that says that the integer is the slot itself.
  static constexpr std::uint8_t kUnscaled = 255;
  static constexpr std::uint8_t kMaxScale = 18;
  static constexpr std::uint32_t kListedRows = 64;

  KeyRange keys;
  std::uint64_t base = 0;
  std::uint64_t slope = 0;
  std::uint64_t unit = 1;
  /// Of the block's bytes, in their section.
  std::uint32_t offset = 0;
  std::uint16_t value_count = 0;
  std::uint8_t width = 0;
  /// The value is the DOUBLE integer / 10^scale.
  std::uint8_t scale = kUnscaled;

  bool is_valid(std::uint32_t row_count) const {
    return value_count <= row_count && width <= 64 && (scale <= kMaxScale || scale == kUnscaled);
  }
  std::size_t presence_bytes(std::uint32_t row_count) const;
  std::size_t block_bytes(std::uint32_t row_count) const;
};
static_assert(sizeof(NumberHeader) == 48);

/// Appends the bytes of a block of `row_count` rows, of which `present` hold the `slots`.
NumberHeader encode_numbers(Type type, std::span<const std::int64_t> slots, const RowMask& present,
                            std::uint32_t row_count, Bytes& out);

/// Decodes a block with at least one value. Borrows the bytes. Values are counted without NULLs.
class NumberBlock {
 public:
  NumberBlock(const NumberHeader& header, std::uint32_t row_count, std::string_view bytes);

  bool has_nulls() const { return !presence_.empty(); }
  RowMask present() const;

  std::int64_t slot_at(std::uint32_t index) const;
  /// Into exactly value_count slots.
  void decode(std::int64_t* slots) const;
  /// Into exactly indexes.size() slots.
  void decode(const Selection& indexes, std::int64_t* slots) const;

  /// Whether the values are integers that rise with `packed`, so that work can stay in 32 bits.
  bool is_narrow() const {
    return header_.scale == NumberHeader::kUnscaled && header_.slope == 0 && header_.width <= 32;
  }
  /// For a narrow block of integers: the values in a range that overlaps the block's.
  RowMask select(KeyRange range) const;
  /// For a block of labels, into indexes.size() elements that are padded as a Buffer's are.
  void decode_labels(const Selection& indexes, std::uint32_t* labels) const;

 private:
  void finish(const std::uint32_t* packed, std::uint32_t count, std::int64_t* slots) const;
  void scale(std::span<std::int64_t> integers) const;

  NumberHeader header_;
  std::uint32_t row_count_;
  std::string_view presence_;
  LanePacked low_;
  LanePacked high_;
};

}  // namespace hermod::index
