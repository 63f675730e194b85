#include "cluster/registry/balance.h"

#include <algorithm>

namespace hermod::cluster {
namespace {

using Shards = std::vector<MemberId>;

class Balancer {
 public:
  Balancer(Owners& owners, std::span<const MemberId> members) : owners_(owners), members_(members) {
    for (const MemberId member : members) {
      totals_[member] = 0;
    }
    for (auto& [generation, shards] : owners) {
      for (MemberId& owner : shards) {
        if (const auto total = totals_.find(owner); total != totals_.end()) {
          ++total->second;
        } else {
          owner = kNobody;
        }
      }
    }
  }

  void run() {
    for (auto& [generation, shards] : owners_) {
      even_out(shards);
    }
    while (even_out_totals()) {
    }
  }

 private:
  /// The least and the most loaded member, by these shards and then by all.
  std::pair<MemberId, MemberId> extremes(const Shards& shards) {
    std::map<MemberId, std::size_t> counts;
    for (const MemberId owner : shards) {
      ++counts[owner];
    }
    const auto [least, most] =
        std::minmax_element(members_.begin(), members_.end(), [&](MemberId a, MemberId b) {
          return std::pair(counts[a], totals_[a]) < std::pair(counts[b], totals_[b]);
        });
    return {*least, *most};
  }

  static std::ptrdiff_t surplus(const Shards& shards, MemberId of, MemberId over) {
    return std::count(shards.begin(), shards.end(), of) -
           std::count(shards.begin(), shards.end(), over);
  }

  void move_one(Shards& shards, MemberId from, MemberId to) {
    *std::find(shards.begin(), shards.end(), from) = to;
    --totals_[from];
    ++totals_[to];
  }

  void even_out(Shards& shards) {
    while (true) {
      const auto [least, most] = extremes(shards);
      if (std::find(shards.begin(), shards.end(), kNobody) != shards.end()) {
        move_one(shards, kNobody, least);
      } else if (surplus(shards, most, least) > 1) {
        move_one(shards, most, least);
      } else {
        return;
      }
    }
  }

  /// Moves a shard of a generation in which the fuller member has one more, which keeps that even.
  bool even_out_totals() {
    const auto [least, most] = extremes({});
    if (totals_[most] - totals_[least] <= 1) {
      return false;
    }
    for (auto& [generation, shards] : owners_) {
      if (surplus(shards, most, least) > 0) {
        move_one(shards, most, least);
        break;
      }
    }
    return true;
  }

  Owners& owners_;
  const std::span<const MemberId> members_;
  std::map<MemberId, std::ptrdiff_t> totals_;
};

void place_generations(State& state, Timestamp now) {
  std::map<Generation, Placement> placed;
  for (const auto& [name, table] : state.tables) {
    for (const Generation generation : {table.generation, table.previous, table.building}) {
      if (generation == kNoGeneration) {
        continue;
      }
      const std::uint32_t shards = table.definition->shards;
      auto known = state.placements.extract(generation);
      placed[generation] =
          known ? std::move(known.mapped())
                : Placement{name, Shards(shards, kNobody), std::vector<std::uint32_t>(shards)};
    }
  }
  for (const auto& [generation, placement] : state.placements) {
    state.discarded[generation] = {static_cast<std::uint32_t>(placement.owners.size()), now};
  }
  state.placements = std::move(placed);
}

}  // namespace

Owners balance(Owners owners, std::span<const MemberId> members) {
  Balancer balancer(owners, members);
  if (!members.empty()) {
    balancer.run();
  }
  return owners;
}

Owners planned_owners(const State& state, const Members& members) {
  std::vector<MemberId> staying;
  for (const auto& [id, member] : members) {
    if (!state.leaving.contains(id)) {
      staying.push_back(id);
    }
  }
  Owners owners;
  for (const auto& [generation, placement] : state.placements) {
    owners[generation] = placement.owners;
  }
  return balance(std::move(owners), staying);
}

void settle(State& state, const Members& members, std::uint32_t epoch, Timestamp now) {
  std::erase_if(state.leaving, [&](MemberId id) { return !members.contains(id); });
  for (auto& [name, table] : state.tables) {
    if (!members.contains(table.builder)) {
      table.building = kNoGeneration;
      table.builder = kNobody;
    }
  }
  place_generations(state, now);

  const Owners planned = planned_owners(state, members);
  for (auto& [generation, placement] : state.placements) {
    for (std::size_t shard = 0; shard < placement.owners.size(); ++shard) {
      const MemberId heir = planned.at(generation)[shard];
      if (!members.contains(placement.owners[shard]) && heir != placement.owners[shard]) {
        placement.owners[shard] = heir;
        placement.epochs[shard] = epoch;
      }
    }
  }
}

}  // namespace hermod::cluster
