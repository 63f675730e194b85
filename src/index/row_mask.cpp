#include "index/row_mask.h"

#include <cstring>

#include "base/row_list.h"

namespace hermod::index {

void RowMask::spell_absent(std::uint8_t* out) const {
  constexpr std::uint64_t kLowBits = 0x0101010101010101;
  constexpr std::uint64_t kOwnBits = 0x8040201008040201;
  for (const auto byte : std::bit_cast<std::array<std::uint8_t, kBlockRows / 8>>(words)) {
    // Each byte keeps its own bit of eight copies, and adding 127 carries that to its top.
    const std::uint64_t spread = ((byte * kLowBits & kOwnBits) + 127 * kLowBits) >> 7;
    const std::uint64_t absent = ~spread & kLowBits;
    std::memcpy(out, &absent, sizeof absent);
    out += sizeof absent;
  }
}

void Selection::assign(const RowMask& mask) {
  const std::uint32_t count = mask.count();
  if (count == kBlockRows && size_ == kBlockRows) {
    return;
  }
  mask_ = mask;
  size_ = count;
  std::uint32_t* out = rows_.data();
  if (count < kBlockRows / 8) {
    mask.for_each([&](std::uint32_t row) { *out++ = row; });
    return;
  }
  for (std::uint32_t word = 0; word < RowMask::kWords; ++word) {
    out = append_set_bits(mask.words[word], word * 64, out);
  }
}

}  // namespace hermod::index
