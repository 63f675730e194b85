#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "storage/file_system.h"

namespace hermod::table {

/// A sequence number that RocksDB is known to have synced, kept as the name of an empty file.
/// RocksDB takes damage in its log for a torn end and silently goes back in time; this shows it.
/// The mark itself is never synced, since an older one is true as well. One thread at a time.
class SequenceMark {
 public:
  SequenceMark(storage::FileSystem& files, std::string directory);

  std::uint64_t value() const { return found_.empty() ? 0 : found_.back(); }
  /// Keeps the older mark if the disk fails.
  void raise(std::uint64_t sequence);

 private:
  std::string path_of(std::uint64_t sequence) const;

  storage::FileSystem& files_;
  const std::string directory_;
  /// Rising. Only a power cut leaves more than one.
  std::vector<std::uint64_t> found_;
};

}  // namespace hermod::table
