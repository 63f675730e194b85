#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "query/aggregate/group/group_table.h"
#include "sort/spill_file.h"

namespace hermod::query {

/// Groups are split by a hash of their keys' values, so that each part can be merged by itself: on
/// its own thread, and in a fraction of the memory.
inline constexpr std::size_t kPartitions = 32;

using PartitionedGroups = std::vector<Buffer<GroupNumber>>;

/// By KeyHasher's hash at that level, modulo `count`, which is a power of two.
PartitionedGroups partition_groups(const GroupTable& table, int level, std::size_t count);

/// Partials on disk, by partition. Threads may write at once, and once all have, read at once.
class SpilledGroups {
 public:
  /// Borrows the name of the directory, where the first write makes a file.
  SpilledGroups(const std::string& directory, int level) : directory_(directory), level_(level) {}

  bool empty() const { return file_ == nullptr; }

  void write(const GroupTable& table);
  void read(std::size_t partition, const std::function<void(const Batch&)>& visit) const;

 private:
  sort::SpillFile& file();

  const std::string& directory_;
  const int level_;
  std::mutex mutex_;
  std::unique_ptr<sort::SpillFile> file_;
  std::array<std::vector<sort::SpillBlock>, kPartitions> blocks_;
};

}  // namespace hermod::query
