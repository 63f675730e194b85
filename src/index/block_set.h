#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "index/row_mask.h"

namespace hermod::index {

/// Some of the blocks of one segment, a bit each. Operands must be of the same segment.
class BlockSet {
 public:
  BlockSet() = default;
  static BlockSet none(BlockNumber blocks) {
    BlockSet set;
    set.words_.resize((blocks + 63) / 64);
    return set;
  }
  static BlockSet all(BlockNumber blocks) {
    BlockSet set;
    set.words_.assign(blocks / 64, ~std::uint64_t{0});
    if (blocks % 64 != 0) {
      set.words_.push_back((std::uint64_t{1} << (blocks % 64)) - 1);
    }
    return set;
  }

  bool contains(BlockNumber block) const { return ((words_[block / 64] >> (block % 64)) & 1) != 0; }
  void insert(BlockNumber block) { words_[block / 64] |= std::uint64_t{1} << (block % 64); }
  void erase(BlockNumber block) { words_[block / 64] &= ~(std::uint64_t{1} << (block % 64)); }

  std::uint32_t size() const {
    std::uint32_t total = 0;
    for (const std::uint64_t word : words_) {
      total += std::popcount(word);
    }
    return total;
  }
  bool empty() const { return size() == 0; }

  void operator&=(const BlockSet& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      words_[word] &= other.words_[word];
    }
  }
  void operator|=(const BlockSet& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      words_[word] |= other.words_[word];
    }
  }

  /// Calls visit(block) for each member, rising. The visitor may erase the block it is given.
  template <typename Visitor>
  void for_each(Visitor&& visit) const {
    for (std::uint32_t word = 0; word < words_.size(); ++word) {
      for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
        visit(word * 64 + static_cast<BlockNumber>(std::countr_zero(bits)));
      }
    }
  }

  std::span<std::uint64_t> words() { return words_; }
  std::span<const std::uint64_t> words() const { return words_; }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace hermod::index
