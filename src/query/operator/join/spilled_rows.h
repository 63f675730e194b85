#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "base/memory_budget.h"
#include "base/vector.h"
#include "query/context.h"
#include "sort/spill_file.h"

namespace hermod::query {

/// One side of a join on disk, partitioned so that equal keys of both sides meet.
class SpilledRows {
 public:
  static constexpr std::size_t kPartitions = 32;

  SpilledRows(std::span<const Type> keyed_types, std::size_t key_count, QueryContext& context);

  /// Any thread may call.
  void add(const Batch& keyed);
  void finish();

  /// After finish(). Each block is a batch that is small beside the memory budget.
  std::size_t block_count(std::size_t partition) const {
    return partitions_[partition].blocks.size();
  }
  Batch read(std::size_t partition, std::size_t block) const {
    return file_.read_batch(partitions_[partition].blocks[block]);
  }

 private:
  struct Partition {
    std::mutex mutex;
    std::vector<VectorBuilder> pending;
    std::size_t pending_rows = 0;
    std::size_t pending_bytes = 0;
    std::vector<sort::SpillBlock> blocks;
  };

  void append(Partition& partition, const Batch& rows);
  void write_pending(Partition& partition);

  const std::size_t key_count_;
  const std::size_t block_bytes_;
  Reservation memory_;
  sort::SpillFile file_;
  std::array<Partition, kPartitions> partitions_;
};

}  // namespace hermod::query
