#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "index/row_set.h"
#include "index/segment.h"
#include "table/definition.h"

namespace hermod::table {

enum class Phase : std::uint8_t { kRam, kDisk, kRemote };

constexpr std::string_view name_of(Phase phase) {
  if (phase == Phase::kRam) {
    return "ram";
  }
  return phase == Phase::kDisk ? "disk" : "remote";
}

/// A segment, and what its table knows of it. At least one of its rows is live.
struct SegmentEntry {
  /// Unique within the table. A flush keeps it; a merge makes a new one.
  std::uint64_t id = 0;
  index::SegmentPtr segment;
  /// Never null. Queries must leave these rows out.
  std::shared_ptr<const index::RowSet> deleted;
  std::uint32_t shard = 0;
  /// The partition's first instant, or the value that all the rows have. NULL if the table has no
  /// partitions, or the rows no value.
  Value partition;
  Phase phase = Phase::kRam;
  /// From 1; none until a rebuild has placed the rows.
  std::optional<std::uint32_t> tier;
  /// Of the segment file and its text files.
  std::uint64_t bytes = 0;
  /// When it was made, which `offload_after` counts from. None if it was made of offloaded
  /// segments, and so goes back to storage at once.
  std::optional<std::int64_t> made_at;

  std::uint32_t live_rows() const { return segment->row_count() - deleted->size(); }
};

/// A table at one instant. It never changes, and its files stay for as long as it, or any of its
/// segments, is held. All of them must be released before the Database is destroyed.
struct Snapshot {
  DefinitionPtr definition;
  /// Within a shard and partition, oldest first.
  std::vector<SegmentEntry> segments;

  const Schema& schema() const { return *definition->schema; }
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

}  // namespace hermod::table
