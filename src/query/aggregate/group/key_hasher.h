#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "query/aggregate/label_cache.h"
#include "query/aggregate/row_groups.h"

namespace hermod::query {

/// Hashes the keys of rows by their values, whatever their labels. One thread.
class KeyHasher {
 public:
  /// Each `level` hashes differently, and so can split a partition of the level before.
  explicit KeyHasher(int level) : level_(level) {}

  /// One for each row, valid until the next call.
  std::span<const std::uint64_t> hash(Columns keys);

 private:
  void mix_in(const Vector& key, LabelCache<std::uint64_t>& label_hashes);

  const int level_;
  /// For each key.
  std::vector<LabelCache<std::uint64_t>> label_hashes_;
  Buffer<std::uint64_t> hashes_;
};

}  // namespace hermod::query
