#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

#include "cluster/registry/view.h"
#include "proto/calls.pb.h"
#include "table/snapshot.h"

namespace hermod::cluster {

/// The snapshots of this node's shards that statements on any node are reading. They stay readable
/// even if their shard moves away. Any thread may call.
class Pins {
 public:
  /// Keeps the snapshot and describes it: with its segments, unless `self` is the holder.
  proto::PinnedShards::Shard pin(const proto::PinRequest& request, std::uint32_t shard,
                                 std::uint64_t tenure, const table::SnapshotPtr& snapshot,
                                 MemberId self);
  /// Keeps it, but lets no other node read its segments.
  void keep(const proto::PinRequest& request, std::uint32_t shard, table::SnapshotPtr snapshot);
  /// Null if it is gone.
  table::SnapshotPtr find(std::uint64_t pin, std::uint32_t shard);
  /// The definition that the pin is read under: whatever `newest` gave when this was first asked.
  /// So all phases of a query see the same indexes.
  table::DefinitionPtr definition_of(std::uint64_t pin,
                                     const std::function<table::DefinitionPtr()>& newest);
  /// Of a segment that any pin holds. Throws kUnavailable if none does.
  std::string read(const proto::ReadRequest& request);
  void renew(std::uint64_t pin);
  void unpin(std::uint64_t pin);
  /// Unpins for holders that have died, or have not renewed for long.
  void expire(const Members& members);
  bool empty() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Pin {
    MemberId holder = kNobody;
    Clock::time_point last_use;
    table::DefinitionPtr definition;
    std::map<std::uint32_t, table::SnapshotPtr> snapshots;
    /// By tenure and id.
    std::map<std::pair<std::uint64_t, std::uint64_t>, index::SegmentPtr> segments;
  };

  index::SegmentPtr use_segment(std::uint64_t tenure, std::uint64_t id);

  mutable std::mutex mutex_;
  std::map<std::uint64_t, Pin> pins_;
};

}  // namespace hermod::cluster
