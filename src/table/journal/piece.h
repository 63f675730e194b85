#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/doclist.h"
#include "base/time_unit.h"
#include "base/value.h"
#include "table/definition.h"

namespace hermod::table {

using DoclistPtr = std::shared_ptr<const Doclist>;

/// The most rows that a commit puts in one segment.
inline constexpr std::uint32_t kMaxPieceRows = 1 << 20;

/// The rows of one write that belong to one shard and partition. It has 1 to kMaxPieceRows.
struct Piece {
  std::uint32_t shard = 0;
  /// As SegmentEntry::partition.
  Value partition;
  DoclistPtr rows;
};

/// For a partitioning by time.
TimeUnit time_unit_of(Partitioning::Unit unit);

/// Rows with a key go to the shard of its hash, and all others to the shard that `turn` picks.
/// Rows that all belong together are not copied.
std::vector<Piece> split_into_pieces(const DoclistPtr& rows, const TableDefinition& definition,
                                     std::uint64_t turn);

}  // namespace hermod::table
