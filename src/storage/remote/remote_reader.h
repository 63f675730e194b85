#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "storage/block_cache.h"
#include "storage/remote/disk_cache.h"
#include "storage/remote/object_store.h"
#include "storage/remote/task_queue.h"

namespace hermod::storage {

/// Reads paged files where they lie in a store, a page at a time, through a cache on the local
/// disk. Neighbouring pages come in one request, no page is asked for twice at once, and several
/// requests run ahead of a scan. Any thread may call.
class RemoteReader {
 public:
  /// Pages that are read ahead wait in `memory`. `disk` may be null. With no threads, a scan's
  /// reads are still joined.
  RemoteReader(ObjectStore& store, BlockCache& memory, DiskCache* disk, std::size_t threads)
      : store_(store), memory_(memory), disk_(disk), ahead_(threads) {}

  /// Makes no request. The result must not outlive the reader.
  std::shared_ptr<const ReadableFile> open(const std::string& key, std::uint64_t size);
  /// Caches what opening the object takes, from a local copy that is about to go.
  void keep_tail(const std::string& key, const ReadableFile& copy);
  /// Erases an object from the cache on disk.
  void forget(const std::string& key, std::uint64_t size);

 private:
  class File;

  ObjectStore& store_;
  BlockCache& memory_;
  DiskCache* const disk_;
  TaskQueue ahead_;
};

}  // namespace hermod::storage
