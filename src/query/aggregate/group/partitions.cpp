#include "query/aggregate/group/partitions.h"

#include "query/aggregate/group/key_hasher.h"

namespace hermod::query {

PartitionedGroups partition_groups(const GroupTable& table, int level, std::size_t count) {
  PartitionedGroups partitions(count);
  KeyHasher hasher(level);
  table.visit_all([&](GroupList groups) {
    const std::span<const std::uint64_t> hashes = hasher.hash(table.index().keys_of(groups));
    for (std::size_t row = 0; row < groups.size(); ++row) {
      partitions[hashes[row] & (count - 1)].push_back(groups[row]);
    }
  });
  return partitions;
}

sort::SpillFile& SpilledGroups::file() {
  const std::lock_guard lock(mutex_);
  if (file_ == nullptr) {
    file_ = std::make_unique<sort::SpillFile>(directory_);
  }
  return *file_;
}

void SpilledGroups::write(const GroupTable& table) {
  const PartitionedGroups partitions = partition_groups(table, level_, kPartitions);
  for (std::size_t partition = 0; partition < kPartitions; ++partition) {
    in_batches(partitions[partition], [&](GroupList groups) {
      const sort::SpillBlock block = file().write_batch(table.save(groups));
      const std::lock_guard lock(mutex_);
      blocks_[partition].push_back(block);
    });
  }
}

void SpilledGroups::read(std::size_t partition,
                         const std::function<void(const Batch&)>& visit) const {
  for (const sort::SpillBlock& block : blocks_[partition]) {
    visit(file_->read_batch(block));
  }
}

}  // namespace hermod::query
