#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/ordered_key.h"
#include "base/thread_pool.h"
#include "base/vector.h"
#include "sort/ordering.h"

namespace hermod::sort {

/// Normalised keys: turns the keys of a row into one unsigned code, such that a smaller code means
/// an earlier row. Each key takes just the bits that its range among the given rows needs, so
/// several usually fit; what does not fit is left for a second packer over the rows that tie.
class KeyPacker {
 public:
  /// `rows` are rising and not empty. Borrows the batch.
  KeyPacker(const Batch& batch, SortKeys keys, std::span<const std::uint32_t> rows, int max_bits,
            const Workers& workers);

  /// Every code is below 2 ^ bits().
  int bits() const { return bits_; }
  /// Rows with equal codes are equal in this many leading keys.
  std::size_t whole_keys() const { return whole_keys_; }

  /// `rows` are rising, and among the constructor's. Any thread may call.
  void pack(std::span<const std::uint32_t> rows, std::uint64_t* codes) const;

 private:
  /// One key's share of a code: a bit for NULL if need be, then the distance from its first value.
  struct Field {
    const Vector* values = nullptr;
    Ordering ordering;
    /// Leading bytes that all strings share.
    std::size_t shared_bytes = 0;
    /// Whether some strings go on past the bytes that make their key.
    bool cuts_strings = false;
    bool has_nulls = false;
    KeyRange range;
    int value_bits = 0;
    int dropped_bits = 0;

    void measure_strings(std::span<const std::uint32_t> rows);
    void measure(std::span<const std::uint32_t> rows, const Workers& workers);
    const OrderedKey* load(std::span<const std::uint32_t> rows, OrderedKey* room) const;
    void append(std::span<const std::uint32_t> rows, std::uint64_t* codes) const;
  };

  std::vector<Field> fields_;
  int bits_ = 0;
  std::size_t whole_keys_ = 0;
};

}  // namespace hermod::sort
