#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/buffer.h"
#include "base/vector.h"

namespace hermod::query {

// Within a join, a batch has its keys as further columns after its own.

/// A hash of each row's keys, the same for all keys that are equal.
Buffer<std::uint64_t> hash_keys(const Batch& keyed, std::size_t key_count);

bool has_null_key(const Batch& keyed, std::size_t key_count, std::size_t row);
/// Drops the rows that have a NULL key.
Batch without_null_keys(Batch keyed, std::size_t key_count);

/// Rows of two batches, side by side.
struct RowPairs {
  Buffer<std::uint32_t> probe;
  Buffer<std::uint32_t> build;

  std::size_t size() const { return probe.size(); }
  /// Keeps the pairs at these rising positions.
  void keep(std::span<const std::uint32_t> positions);
};

/// Drops the pairs whose keys differ, or whose probing key is NULL.
void keep_equal_keys(const Batch& probe, const Batch& build, std::size_t key_count,
                     RowPairs& pairs);

/// What a flat copy of the batch takes.
std::size_t copied_bytes(const Batch& batch);

}  // namespace hermod::query
