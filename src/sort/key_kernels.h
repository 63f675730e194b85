#pragma once

#include <cstdint>
#include <span>

#include "base/ordered_key.h"

// The loops between columns and the words that are sorted, on the widest vectors that the processor
// has. An output is as long as the input, and does not overlap it.
namespace hermod::sort {

void keys_of_doubles(std::span<const double> values, OrderedKey* keys);

/// `range`, widened to hold the keys.
KeyRange range_with(KeyRange range, std::span<const OrderedKey> keys);

/// How keys become the low bits of codes.
struct KeyCoding {
  /// All ones to reverse the order, else 0.
  OrderedKey flip = 0;
  /// The least flipped key.
  std::uint64_t origin = 0;
  /// The low bits of the distance from there that are left out.
  int dropped_bits = 0;
  /// How far the code so far moves up; below 64.
  int shift = 0;

  std::uint64_t bits_of(OrderedKey key) const {
    return (static_cast<std::uint64_t>(key ^ flip) - origin) >> dropped_bits;
  }
};

void append_keys(std::span<const OrderedKey> keys, KeyCoding coding, std::uint64_t* codes);

/// Makes each code a word, with its row in the low `row_bits`.
void append_rows(std::span<const std::uint32_t> rows, int row_bits, std::uint64_t* codes);
void rows_of_words(std::span<const std::uint64_t> words, int row_bits, std::uint32_t* rows);
/// Of the words without their rows. `row_bits` is not 0.
KeyRange range_of_codes(std::span<const std::uint64_t> words, int row_bits);

}  // namespace hermod::sort
