#include "index/row_mask.h"

#include <cstring>
#include <numeric>

namespace hermod::index {
namespace {

/// For each byte, the positions of its set bits, first to last.
constexpr auto kSetBits = [] {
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

}  // namespace

void Selection::assign(const RowMask& mask) {
  const std::uint32_t count = mask.count();
  if (count == kBlockRows && size_ == kBlockRows) {
    return;
  }
  size_ = count;
  std::uint32_t* out = rows_.data();
  if (count < kBlockRows / 8) {
    mask.for_each([&](std::uint32_t row) { *out++ = row; });
    return;
  }
  // Writing eight positions for every byte, wanted or not, leaves no branch to mispredict.
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(mask.words.data());
  for (std::uint32_t first = 0; first < kBlockRows; first += 8) {
    const std::uint8_t byte = bytes[first / 8];
    std::array<std::uint32_t, 8> positions = kSetBits[byte];
    for (std::uint32_t& position : positions) {
      position += first;
    }
    std::memcpy(out, positions.data(), sizeof positions);
    out += std::popcount(byte);
  }
}

}  // namespace hermod::index
