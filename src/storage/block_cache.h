#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/buffer.h"
#include "base/memory_budget.h"

namespace hermod::storage {

using Block = std::shared_ptr<const Bytes>;

/// Blocks of files, kept within a budget. A block that was asked for again outlives those that
/// were read once, so one large scan does not evict the hot ones. Any thread may call.
class BlockCache {
 public:
  struct Key {
    /// From new_owner().
    std::uint64_t owner = 0;
    std::uint64_t block = 0;
  };

  struct Counts {
    std::uint64_t hits = 0;
    std::uint64_t misses = 0;
  };

  explicit BlockCache(MemoryBudget& budget);
  ~BlockCache();

  /// A number that no other file of this process has.
  static std::uint64_t new_owner();

  /// Null on a miss.
  Block find(Key key);
  /// Keeps the block if room can be made for it.
  void insert(Key key, const Block& block);
  void erase(Key key);
  /// Frees at least so many bytes, or all. Meant as the reclaimer of the server's total budget.
  void evict(std::size_t bytes);

  Counts counts() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hermod::storage
