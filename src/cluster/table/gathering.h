#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "cluster/peers/peers.h"
#include "cluster/shard/pins.h"
#include "cluster/table/leases.h"
#include "cluster/ticker.h"
#include "storage/block_cache.h"

namespace hermod::cluster {

/// The segments of other nodes' shards, opened over files whose bytes come from those nodes,
/// through the block cache. They stay open between statements while their shards list them. Any
/// thread may call.
class PeerSegments {
 public:
  /// All must outlive it, and it every segment.
  PeerSegments(Registry& registry, Peers& peers, Leases& leases, Pins& own_pins,
               storage::BlockCache& cache);

 private:
  friend class Gathering;
  class PeerFile;

  struct Opened {
    MemberId owner = kNobody;
    std::uint64_t tenure = 0;
    std::map<std::uint64_t, index::SegmentPtr> by_id;
  };

  std::vector<table::SegmentEntry> open(const Member& owner, ShardId id,
                                        const proto::PinnedShards::Shard& shard);
  index::SegmentPtr open_segment(const Member& owner, ShardId id, std::uint64_t tenure,
                                 const proto::PinnedShards::Segment& segment);
  void tidy();

  Registry& registry_;
  Peers& peers_;
  Leases& leases_;
  Pins& own_pins_;
  storage::BlockCache& cache_;
  std::mutex mutex_;
  std::map<ShardId, Opened> opened_;
  Ticker tidier_;
};

/// Makes one snapshot of the shards that their owners pin for it. They are unpinned when the last
/// of its segments is let go. Any thread may call.
class Gathering {
 public:
  explicit Gathering(PeerSegments& segments);

  std::uint64_t id() const;
  /// What to ask of an owner.
  proto::PinRequest request_to(const Member& owner, const proto::Shards& shards);
  /// What it answered.
  void add(const Member& owner, Generation generation, const proto::PinnedShards& pinned);
  /// Once every shard is added.
  table::SnapshotPtr finish(Generation generation);

  /// Adds a shard's segments to those of other shards, under ids that no other shard has.
  static void add_shard(std::uint32_t shard, std::vector<table::SegmentEntry> entries,
                        table::Snapshot& snapshot);
  /// The id under which its shard knows a segment of the snapshot.
  static std::uint64_t id_in_shard(const table::SegmentEntry& entry) {
    return entry.id / table::kMaxShards;
  }

 private:
  struct Held;

  PeerSegments& segments_;
  const std::shared_ptr<Held> held_;
  std::mutex mutex_;
  std::int32_t catalog_version_ = 0;
  std::map<std::uint32_t, std::vector<table::SegmentEntry>> by_shard_;
};

}  // namespace hermod::cluster
