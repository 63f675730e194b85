#include "storage/block_cache.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <atomic>
#include <list>
#include <mutex>
#include <utility>

#include "base/hash.h"

namespace hermod::storage {
namespace {

using MapKey = std::pair<std::uint64_t, std::uint64_t>;

constexpr std::size_t kShards = 16;
constexpr std::size_t kEntryOverheadBytes = 192;

std::size_t cost_of(const Block& block) {
  return block->allocated_bytes() + kEntryOverheadBytes;
}

/// A segmented LRU: blocks enter on probation, and a second request protects them.
class Shard {
 public:
  Block find(MapKey key) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) {
      ++counts_.misses;
      return nullptr;
    }
    ++counts_.hits;
    const auto entry = found->second;
    protected_.splice(protected_.begin(), list_of(*entry), entry);
    entry->is_protected = true;
    return entry->block;
  }

  bool insert(MapKey key, const Block& block) {
    const std::lock_guard lock(mutex_);
    if (entries_.contains(key)) {
      return false;
    }
    probation_.push_front({.key = key, .block = block});
    entries_.emplace(key, probation_.begin());
    return true;
  }

  /// These two return the bytes freed.
  std::size_t erase(MapKey key) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    return found == entries_.end() ? 0 : remove(found->second);
  }

  std::size_t evict_one() {
    const std::lock_guard lock(mutex_);
    if (entries_.empty()) {
      return 0;
    }
    // Probation keeps a fifth of the entries, so that a new block has time to be asked for again.
    const bool from_probation = probation_.size() * 4 > protected_.size();
    return remove(std::prev(from_probation ? probation_.end() : protected_.end()));
  }

  BlockCache::Counts counts() const {
    const std::lock_guard lock(mutex_);
    return counts_;
  }

 private:
  struct Entry {
    MapKey key;
    Block block;
    bool is_protected = false;
  };
  using List = std::list<Entry>;

  List& list_of(const Entry& entry) { return entry.is_protected ? protected_ : probation_; }

  std::size_t remove(List::iterator entry) {
    const std::size_t freed = cost_of(entry->block);
    entries_.erase(entry->key);
    list_of(*entry).erase(entry);
    return freed;
  }

  mutable std::mutex mutex_;
  List probation_;
  List protected_;
  absl::flat_hash_map<MapKey, List::iterator> entries_;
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
