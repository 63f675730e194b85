#pragma once

#include "cluster/peers/peers.h"
#include "cluster/shard/edits.h"
#include "cluster/shard/host.h"
#include "cluster/shard/pins.h"

namespace hermod::cluster {

/// Answers the methods that are about this node's shards.
class ShardService {
 public:
  /// All must outlive it, and it every call.
  ShardService(const ShardServices& services, Host& host, Peers& peers);

  Pins& pins() { return pins_; }
  /// Lets go of what dead nodes held.
  void tidy();

 private:
  proto::PinnedTotals pin_for_query(const proto::PinRequest& request, const CheckRunning& check);
  proto::PinnedShards pin(const proto::PinRequest& request, const CheckRunning& check);
  proto::ReadReply read(const proto::ReadRequest& request, const CheckRunning& check);
  proto::Nothing unpin(const proto::UnpinRequest& request, const CheckRunning& check);
  proto::OutcomeReply outcome(const proto::OutcomeRequest& request, const CheckRunning& check);
  proto::PositionsReply positions(const proto::PositionsRequest& request,
                                  const CheckRunning& check);
  proto::Nothing maintain(const proto::MaintainRequest& request, const CheckRunning& check);
  proto::AttachReply attach(const proto::AttachRequest& request, const CheckRunning& check);
  proto::PinnedShards begin_edit(const proto::BeginEditRequest& request, const CheckRunning& check);
  proto::EndEditReply end_edit(const proto::EndEditRequest& request, const CheckRunning& check);

  ShardPtr find(const proto::Shards& shards, std::uint32_t number);
  void maintain_one(Replica& replica, const proto::MaintainRequest& request,
                    const CheckRunning& check);

  const ShardServices services_;
  Host& host_;
  Pins pins_;
  Edits edits_;
};

}  // namespace hermod::cluster
