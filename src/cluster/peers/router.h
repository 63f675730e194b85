#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "cluster/peers/peers.h"
#include "proto/calls.pb.h"

namespace hermod::cluster {

/// Takes work to the owners of shards, whoever they are by then. Any thread may call.
class Router {
 public:
  /// Calls the owner about some of its shards. Several run at once, and one that throws kNotReady
  /// is run again for the same shards, perhaps grouped otherwise.
  using OwnerCall = std::function<void(const Member& owner, const proto::Shards& shards)>;

  explicit Router(Registry& registry) : registry_(registry) {}

  /// Returns once `call` has succeeded for each shard. It waits for as long as a failover may
  /// take, and then throws kUnavailable, naming the shards. Throws kUnknownTable if no table has
  /// the generation any more.
  void for_each_owner(Generation generation, std::vector<std::uint32_t> shards,
                      const OwnerCall& call, const CheckRunning& check = kNeverGiveUp) const;
  /// For all of the generation's shards.
  void for_all_owners(Generation generation, const OwnerCall& call,
                      const CheckRunning& check = kNeverGiveUp) const;

 private:
  Registry& registry_;
};

/// Calls all members at once, and passes over those that do not answer.
void for_each_member(const View& view, const std::function<void(const Member&)>& call);

/// Runs the tasks at once, the first on the calling thread, and waits for all. Then throws what
/// the first to have failed, in their order, threw.
void run_together(std::size_t tasks, const std::function<void(std::size_t task)>& run);

}  // namespace hermod::cluster
