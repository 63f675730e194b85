#include "query/aggregate/group/partitions.h"

#include "base/hash.h"

namespace hermod::query {
namespace {

std::uint64_t hash_at(const Vector& key, std::size_t row) {
  if (key.is_null(row)) {
    return 0;
  }
  return is_string(key.type()) ? hash_bytes(key.string_at(row))
                               : static_cast<std::uint64_t>(key.slot_at(row));
}

}  // namespace

PartitionedGroups partition_groups(const GroupTable& table, int level) {
  PartitionedGroups partitions;
  Buffer<std::uint64_t> hashes;
  table.visit_all([&](GroupList groups) {
    hashes.clear();
    hashes.resize(groups.size(), hash_integer(level + 1));
    for (const Vector& key : table.index().keys_of(groups)) {
      for (std::size_t row = 0; row < groups.size(); ++row) {
        hashes[row] = hash_integer(hashes[row] + hash_at(key, row));
      }
    }
    for (std::size_t row = 0; row < groups.size(); ++row) {
      partitions[hashes[row] % kPartitions].push_back(groups[row]);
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
  const PartitionedGroups partitions = partition_groups(table, level_);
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
