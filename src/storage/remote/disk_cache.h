#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/block_cache.h"
#include "storage/paged_file.h"
#include "storage/segmented_lru.h"

namespace hermod::storage {

// Disk cache, format 1 (the names of its files hold the version). `blocks.1` is slots of
// kPageBytes, and `index.1` has for each slot, little-endian:
//   size  field
//      8  the key, or 0 if the slot is free
//      4  the low half of the block's XXH3, mixed with the key
//      4  1 if the block is of the kind kTail

/// Blocks of remote files on the local disk, which outlast a restart. Nothing is synced: a block
/// that fails its checksum is a miss, and one that cannot be written is not kept. Any thread may
/// call.
class DiskCache {
 public:
  /// Names the same bytes for ever.
  using Key = std::uint64_t;

  enum class Kind : std::uint32_t {
    kBody = 0,
    /// Needed to open a file. These are evicted only by each other, once they fill a quarter of the
    /// cache, so that a table opens even while its storage is out of reach.
    kTail = 1,
  };

  /// Makes the directory and its files, or takes over what they hold. Throws kIo.
  DiskCache(const std::string& directory, std::uint64_t capacity_bytes);

  bool contains(Key key) const;
  /// `target` has the block's size. False on a miss, which may leave anything in it.
  bool read(Key key, std::span<char> target);
  /// At most kPageBytes.
  void write(Key key, Kind kind, std::string_view block);
  /// Leaves none of the block's bytes on the disk.
  void erase(Key key);

  BlockCache::Counts counts() const { return {hits_, misses_}; }

 private:
  using SlotNumber = std::uint32_t;

  struct Slot {
    SlotNumber number = 0;
    std::uint32_t checksum = 0;
  };

  /// Open for reading and writing, and no longer than it is told.
  struct File {
    File(const std::string& path, std::uint64_t most_bytes);
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    bool read(std::uint64_t offset, std::span<char> target) const;
    bool write(std::uint64_t offset, std::string_view bytes) const;

    const int descriptor;
  };

  void load_index();
  SegmentedLru<Key, Slot>& slots_of(Kind kind) { return kind == Kind::kTail ? tails_ : bodies_; }
  std::optional<SlotNumber> take_slot();

  const SlotNumber capacity_;
  const File blocks_;
  const File index_;
  std::atomic<std::uint64_t> hits_ = 0;
  std::atomic<std::uint64_t> misses_ = 0;

  mutable std::mutex mutex_;
  SegmentedLru<Key, Slot> bodies_;
  SegmentedLru<Key, Slot> tails_;
  std::vector<SlotNumber> free_;
  /// Slots from here on have never been used.
  SlotNumber end_ = 0;
};

}  // namespace hermod::storage
