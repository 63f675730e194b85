#pragma once

#include <map>
#include <vector>

#include "cluster/peers/peers.h"
#include "cluster/shard/host.h"
#include "ingest/readers.h"
#include "query/topology.h"

namespace hermod::cluster {

/// Asks every node how it and its shards and sources are, and answers the same for this one. A node
/// that takes over a second is shown as silent. Any thread may call.
class Census final : public query::Topology {
 public:
  /// All must outlive it.
  Census(Registry& registry, Peers& peers, const Host& host, const ingest::Readers& readers,
         const MemoryBudget& memory);

  std::vector<query::NodeStatus> nodes() override;
  std::vector<query::ShardStatus> shards() override;
  /// By name and partition.
  std::vector<ingest::SourceStatus> sources();

 private:
  proto::NodeStatus own_status() const;
  /// Of those that answer.
  std::map<MemberId, proto::NodeStatus> ask_all(const View& view);

  Registry& registry_;
  Peers& peers_;
  const Host& host_;
  const ingest::Readers& readers_;
  const MemoryBudget& memory_;
};

}  // namespace hermod::cluster
