#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "cluster/registry/view.h"

namespace hermod::cluster {

/// The owner of each shard.
using Owners = std::map<Generation, std::vector<MemberId>>;

/// Spreads the shards over `members`, so that no two differ by more than one, either in a
/// generation or in all. Shards stay put unless that needs them to move, so a balanced cluster is
/// its own plan. With no members, nobody gets them. Every node computes the same.
Owners balance(Owners owners, std::span<const MemberId> members);

/// Where the state's shards should be: on the members that are not leaving.
Owners planned_owners(const State& state, const Members& members);

/// Draws the consequences of a change, or of a death: places new generations, discards those that
/// no table has, and gives away the shards that have no living owner, under `epoch`. A living owner
/// is left to hand its shards over itself.
void settle(State& state, const Members& members, std::uint32_t epoch, Timestamp now);

}  // namespace hermod::cluster
