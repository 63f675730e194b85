#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace hermod::index {

/// A row's position within one segment.
using RowNumber = std::uint32_t;
/// Block b holds the rows from b * kBlockRows.
using BlockNumber = std::uint32_t;

/// The unit of packing, of bounds and of query work: a column of it fits in the L1 cache.
inline constexpr std::uint32_t kBlockRows = 1024;

constexpr BlockNumber blocks_for(std::uint32_t rows) {
  return (rows + kBlockRows - 1) / kBlockRows;
}

/// Some of the rows of one block, a bit each.
struct RowMask {
  static constexpr std::size_t kWords = kBlockRows / 64;

  std::array<std::uint64_t, kWords> words{};

  static RowMask first(std::uint32_t count) {
    RowMask mask;
    for (std::uint32_t word = 0; word < count / 64; ++word) {
      mask.words[word] = ~std::uint64_t{0};
    }
    if (count % 64 != 0) {
      mask.words[count / 64] = (std::uint64_t{1} << (count % 64)) - 1;
    }
    return mask;
  }

  bool test(std::uint32_t row) const { return ((words[row / 64] >> (row % 64)) & 1) != 0; }
  void set(std::uint32_t row) { words[row / 64] |= std::uint64_t{1} << (row % 64); }
  void reset(std::uint32_t row) { words[row / 64] &= ~(std::uint64_t{1} << (row % 64)); }

  bool empty() const {
    std::uint64_t any = 0;
    for (const std::uint64_t word : words) {
      any |= word;
    }
    return any == 0;
  }
  std::uint32_t count() const {
    std::uint32_t total = 0;
    for (const std::uint64_t word : words) {
      total += std::popcount(word);
    }
    return total;
  }

  void operator&=(const RowMask& other) {
    for (std::size_t word = 0; word < kWords; ++word) {
      words[word] &= other.words[word];
    }
  }
  void operator|=(const RowMask& other) {
    for (std::size_t word = 0; word < kWords; ++word) {
      words[word] |= other.words[word];
    }
  }
  void operator-=(const RowMask& other) {
    for (std::size_t word = 0; word < kWords; ++word) {
      words[word] &= ~other.words[word];
    }
  }
  bool operator==(const RowMask&) const = default;

  /// Writes kBlockRows bytes: 1 for each row that is not in the mask, else 0.
  void spell_absent(std::uint8_t* out) const;

  /// Calls visit(row) for each row, rising. The visitor may reset the row that it is given.
  template <typename Visitor>
  void for_each(Visitor&& visit) const {
    for (std::uint32_t word = 0; word < kWords; ++word) {
      for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1) {
        visit(word * 64 + static_cast<std::uint32_t>(std::countr_zero(bits)));
      }
    }
  }
};

/// The rows of a mask as a list, made once a block and used for each of its columns.
class Selection {
 public:
  void assign(const RowMask& mask);

  const RowMask& mask() const { return mask_; }
  std::uint32_t size() const { return size_; }
  /// Whether the rows are 0 to size() - 1, which needs no gathering.
  bool is_prefix() const { return size_ == 0 || rows_[size_ - 1] == size_ - 1; }
  /// Positions within the block, rising.
  const std::uint32_t* begin() const { return rows_.data(); }
  const std::uint32_t* end() const { return rows_.data() + size_; }
  std::uint32_t operator[](std::size_t index) const { return rows_[index]; }

 private:
  static constexpr std::size_t kOverwrittenTail = 8;

  RowMask mask_;
  std::array<std::uint32_t, kBlockRows + kOverwrittenTail> rows_;
  std::uint32_t size_ = 0;
};

}  // namespace hermod::index
