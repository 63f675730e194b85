#include "base/find_piece.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "base/encoding.h"

namespace hermod {
namespace {

using Sixteen = char __attribute__((vector_size(16)));

/// memmem is linear, but takes longer to set up than a short text takes to search.
std::size_t find_slowly(std::string_view text, std::string_view piece, std::size_t from) {
  const void* found = memmem(text.data() + from, text.size() - from, piece.data(), piece.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : std::string_view::npos;
}

}  // namespace

// Tries sixteen places at once by the piece's first and last bytes.
std::size_t find_piece(std::string_view text, std::string_view piece) {
  constexpr int kMaxFalseStarts = 16;
  constexpr std::uint64_t kLowBits = 0x0101010101010101;
  if (piece.size() < 2 || text.size() + 1 < piece.size() + sizeof(Sixteen)) {
    return text.find(piece);
  }
  const std::size_t last = text.size() + 1 - piece.size() - sizeof(Sixteen);
  int false_starts = 0;
  for (std::size_t first = 0;; first = std::min(first + sizeof(Sixteen), last)) {
    const auto fits = (load<Sixteen>(&text[first]) == piece.front()) &
                      (load<Sixteen>(&text[first + piece.size() - 1]) == piece.back());
    std::size_t half_start = first;
    for (const std::uint64_t half : std::bit_cast<std::array<std::uint64_t, 2>>(fits)) {
      for (std::uint64_t bits = half & kLowBits; bits != 0; bits &= bits - 1) {
        const std::size_t start = half_start + std::countr_zero(bits) / 8;
        if (std::memcmp(&text[start], piece.data(), piece.size()) == 0) {
          return start;
        }
        if (++false_starts > kMaxFalseStarts) {
          return find_slowly(text, piece, start);
        }
      }
      half_start += sizeof half;
    }
    if (first == last) {
      return std::string_view::npos;
    }
  }
}

}  // namespace hermod
