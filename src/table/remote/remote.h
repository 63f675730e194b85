#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <random>

#include "base/thread_pool.h"
#include "storage/remote/remote_reader.h"
#include "table/database.h"
#include "table/layout.h"

namespace hermod::table {

/// What the tables of one data directory share of their storage. Any thread may call.
class Remote {
 public:
  /// The options must have a store.
  Remote(const DatabaseOptions& options, const Layout& layout, storage::BlockCache& cache);

  storage::ObjectStore& store() { return store_; }
  storage::RemoteReader& reader() { return reader_; }
  /// For loops that wait for the storage, and not for a processor.
  Workers workers() { return Workers(threads_); }
  /// A number that no other call, of any server, returns.
  std::uint64_t new_token();
  /// Held to publish a drop or to erase a folder, since the first would undo the second.
  std::mutex& drops_mutex() { return drops_mutex_; }

  storage::BlockCache::Counts disk_cache_counts() const;

 private:
  storage::ObjectStore& store_;
  const std::unique_ptr<storage::DiskCache> disk_cache_;
  storage::RemoteReader reader_;
  ThreadPool threads_;
  std::mutex drops_mutex_;
  std::mutex random_mutex_;
  std::mt19937_64 random_;
};

}  // namespace hermod::table
