#pragma once

#include <memory>
#include <string>

#include "storage/file_system.h"

namespace hermod::cluster {

/// Where a node keeps its shards: DATA/shards, emptied at each start, since Kafka and the storage
/// have all of it. So nothing there is ever synced.
class ShardDirectory {
 public:
  /// Locks DATA. Throws kBadRequest if it has the tables of a server on its own.
  explicit ShardDirectory(const std::string& data);

  const std::string& path() const { return path_; }
  storage::FileSystem& files() const { return *files_; }

 private:
  const std::string path_;
  const std::unique_ptr<storage::FileSystem> files_;
  std::unique_ptr<storage::FileLock> lock_;
};

}  // namespace hermod::cluster
