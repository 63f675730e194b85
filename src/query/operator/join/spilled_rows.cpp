#include "query/operator/join/spilled_rows.h"

#include <algorithm>
#include <bit>

#include "query/operator/join/keyed_batch.h"

namespace hermod::query {
namespace {

constexpr std::size_t kMinBlockBytes = 4 << 10;
constexpr std::size_t kMaxBlockBytes = 64 << 10;
/// The pending blocks of all partitions take about an eighth of the budget.
constexpr std::size_t kBlocksInBudget = 8 * SpilledRows::kPartitions;

/// By the top bits: a JoinTable takes its buckets from the bottom ones.
std::size_t partition_of(std::uint64_t hash) {
  return hash >> (64 - std::countr_zero(SpilledRows::kPartitions));
}

}  // namespace

SpilledRows::SpilledRows(std::span<const Type> keyed_types, std::size_t key_count,
                         QueryContext& context)
    : key_count_(key_count),
      block_bytes_(
          std::clamp(context.memory().limit() / kBlocksInBudget, kMinBlockBytes, kMaxBlockBytes)),
      memory_(context.memory()),
      file_(context.spill_directory()) {
  // Spilling starts when the budget is full, and is what frees it.
  memory_.force_resize(kPartitions * block_bytes_);
  for (Partition& partition : partitions_) {
    for (const Type type : keyed_types) {
      partition.pending.emplace_back(type);
    }
  }
}

void SpilledRows::add(const Batch& keyed) {
  const Buffer<std::uint64_t> hashes = hash_keys(keyed, key_count_);
  std::array<Buffer<std::uint32_t>, kPartitions> rows;
  for (std::uint32_t row = 0; row < hashes.size(); ++row) {
    rows[partition_of(hashes[row])].push_back(row);
  }
  for (std::size_t partition = 0; partition < kPartitions; ++partition) {
    if (!rows[partition].empty()) {
      append(partitions_[partition], keyed.take(rows[partition]));
    }
  }
}

void SpilledRows::append(Partition& partition, const Batch& rows) {
  // A byte a row on top, so that rows with no columns make blocks of bounded length too.
  const std::size_t bytes = copied_bytes(rows) + rows.row_count;
  if (const std::size_t half = rows.row_count / 2; half > 0 && bytes > kMaxBlockBytes) {
    append(partition, rows.slice(0, half));
    append(partition, rows.slice(half, rows.row_count - half));
    return;
  }
  const std::lock_guard lock(partition.mutex);
  for (std::size_t column = 0; column < rows.columns.size(); ++column) {
    partition.pending[column].add_all(rows.columns[column]);
  }
  partition.pending_rows += rows.row_count;
  partition.pending_bytes += bytes;
  if (partition.pending_bytes >= block_bytes_) {
    write_pending(partition);
  }
}

void SpilledRows::write_pending(Partition& partition) {
  Batch batch{.row_count = std::exchange(partition.pending_rows, 0)};
  for (VectorBuilder& builder : partition.pending) {
    batch.columns.push_back(builder.finish());
  }
  partition.pending_bytes = 0;
  partition.blocks.push_back(file_.write_batch(batch));
}

void SpilledRows::finish() {
  for (Partition& partition : partitions_) {
    if (partition.pending_rows > 0) {
      write_pending(partition);
    }
  }
  memory_.force_resize(0);
}

}  // namespace hermod::query
