#include "storage/block_cache.h"

#include <array>
#include <atomic>
#include <mutex>
#include <utility>

#include "base/hash.h"
#include "storage/segmented_lru.h"

namespace hermod::storage {
namespace {

using MapKey = std::pair<std::uint64_t, std::uint64_t>;

constexpr std::size_t kShards = 16;
constexpr std::size_t kEntryOverheadBytes = 192;

std::size_t cost_of(const Block& block) {
  return block->allocated_bytes() + kEntryOverheadBytes;
}

class Shard {
 public:
  Block find(MapKey key) {
    const std::lock_guard lock(mutex_);
    const Block* found = blocks_.find(key);
    ++(found != nullptr ? counts_.hits : counts_.misses);
    return found != nullptr ? *found : nullptr;
  }

  bool insert(MapKey key, const Block& block) {
    const std::lock_guard lock(mutex_);
    return blocks_.insert(key, block);
  }

  /// These two return the bytes freed.
  std::size_t erase(MapKey key) {
    const std::lock_guard lock(mutex_);
    const std::optional<Block> erased = blocks_.erase(key);
    return erased ? cost_of(*erased) : 0;
  }

  std::size_t evict_one() {
    const std::lock_guard lock(mutex_);
    const std::optional<Block> evicted = blocks_.evict();
    return evicted ? cost_of(*evicted) : 0;
  }

  BlockCache::Counts counts() const {
    const std::lock_guard lock(mutex_);
    return counts_;
  }

 private:
  mutable std::mutex mutex_;
  SegmentedLru<MapKey, Block> blocks_;
  BlockCache::Counts counts_;
};

}  // namespace

struct BlockCache::State {
  MemoryBudget& budget;
  std::array<Shard, kShards> shards;
  std::atomic<std::size_t> next_victim = 0;

  Shard& shard_of(Key key) { return shards[(hash_integer(key.owner) + key.block) % kShards]; }
};

BlockCache::BlockCache(MemoryBudget& budget) : state_(new State{.budget = budget}) {}

BlockCache::~BlockCache() {
  evict(SIZE_MAX);
}

std::uint64_t BlockCache::new_owner() {
  static std::atomic<std::uint64_t> next = 1;
  return next++;
}

Block BlockCache::find(Key key) {
  return state_->shard_of(key).find({key.owner, key.block});
}

void BlockCache::insert(Key key, const Block& block) {
  const std::size_t cost = cost_of(block);
  if (cost > state_->budget.limit() / 4) {
    return;
  }
  if (!state_->budget.try_take(cost)) {
    evict(cost);
    if (!state_->budget.try_take(cost)) {
      return;
    }
  }
  if (!state_->shard_of(key).insert({key.owner, key.block}, block)) {
    state_->budget.give_back(cost);
  }
}

void BlockCache::erase(Key key) {
  state_->budget.give_back(state_->shard_of(key).erase({key.owner, key.block}));
}

void BlockCache::evict(std::size_t bytes) {
  std::size_t freed = 0;
  for (std::size_t empty_shards = 0; freed < bytes && empty_shards < kShards;) {
    const std::size_t more = state_->shards[state_->next_victim++ % kShards].evict_one();
    empty_shards = more == 0 ? empty_shards + 1 : 0;
    freed += more;
  }
  state_->budget.give_back(freed);
}

BlockCache::Counts BlockCache::counts() const {
  Counts total;
  for (const Shard& shard : state_->shards) {
    const Counts counts = shard.counts();
    total.hits += counts.hits;
    total.misses += counts.misses;
  }
  return total;
}

}  // namespace hermod::storage
