#include "cluster/shard/host.h"

#include "base/log.h"
#include "cluster/registry/balance.h"

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;

constexpr auto kTimeToLeave = 10s;

bool is_still_given(const View& view, ShardId id, const Shard& shard) {
  const Member* owner = view.owner_of(id);
  return owner != nullptr && owner->id == shard.owner() &&
         view.state.placements.at(id.generation).epochs[id.number] == shard.epoch();
}

bool is_settled(const View& view) {
  State settled = view.state;
  settle(settled, view.members, 0, 0);
  return settled == view.state;
}

}  // namespace

Host::Host(const ShardServices& services)
    : services_(services), ticker_("place the shards", 1s, [this] { tick(); }) {}

Host::Shards Host::listed() const {
  const std::lock_guard lock(mutex_);
  return shards_;
}

std::vector<ShardPtr> Host::all() const {
  std::vector<ShardPtr> shards;
  for (const auto& [id, shard] : listed()) {
    shards.push_back(shard);
  }
  return shards;
}

ShardPtr Host::find(ShardId id, std::int32_t catalog_version) {
  services_.registry.view_at_least(catalog_version);
  const std::lock_guard lock(mutex_);
  const auto found = shards_.find(id);
  if (found == shards_.end()) {
    fail(ErrorCode::kNotReady, "it is moving to another node");
  }
  return found->second;
}

void Host::tick() {
  const ViewPtr view = services_.registry.view();
  drop_lost(*view);
  open_given(*view);
  rebalance(*view);
}

void Host::drop_lost(const View& view) {
  for (const auto& [id, shard] : listed()) {
    if (shard->owner() == services_.registry.self() && is_still_given(view, id, *shard)) {
      continue;
    }
    shard->wish(Shard::Wish::kEnd);
    if (shard->has_finished()) {
      const std::lock_guard lock(mutex_);
      shards_.erase(id);
    }
  }
}

void Host::open_given(const View& view) {
  const MemberId self = services_.registry.self();
  const std::lock_guard lock(mutex_);
  for (const auto& [generation, placement] : view.state.placements) {
    for (std::uint32_t number = 0; number < placement.owners.size(); ++number) {
      const ShardId id{generation, number};
      if (self != kNobody && placement.owners[number] == self && !shards_.contains(id)) {
        shards_[id] = std::make_shared<Shard>(services_, id, self, placement.epochs[number],
                                              [this] { wake(); });
      }
    }
  }
}

void Host::rebalance(const View& view) {
  const Owners planned = planned_owners(view.state, view.members);
  Shards ended;
  for (const auto& [id, shard] : listed()) {
    if (!is_still_given(view, id, *shard)) {
      continue;
    }
    if (is_leaving_) {
      shard->wish(Shard::Wish::kLeave);
    } else if (planned.at(id.generation)[id.number] != shard->owner()) {
      shard->wish(Shard::Wish::kHandOver);
    }
    if (shard->has_ended()) {
      ended[id] = shard;
    }
  }
  if (ended.empty() && is_settled(view)) {
    return;
  }
  services_.registry.change([&](State& state) {
    const ViewPtr latest = services_.registry.view();
    const Owners heirs = planned_owners(state, latest->members);
    for (const auto& [id, shard] : ended) {
      if (is_still_given(*latest, id, *shard)) {
        Placement& placement = state.placements.at(id.generation);
        placement.owners[id.number] = heirs.at(id.generation)[id.number];
        placement.epochs[id.number] = latest->version + 1;
      }
    }
  });
}

void Host::leave() {
  const MemberId self = services_.registry.self();
  try {
    services_.registry.change([&](State& state) { state.leaving.insert(self); });
    is_leaving_ = true;
    wake();
    const auto deadline = std::chrono::steady_clock::now() + kTimeToLeave;
    while (!listed().empty() && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(10ms);
    }
  } catch (const Error& error) {
    log::warn("the shards cannot be handed over, and will be taken over: {}", error.what());
  }
  end_all();
}

void Host::end_all() {
  ticker_.stop();
  for (const ShardPtr& shard : all()) {
    shard->wish(Shard::Wish::kEnd);
  }
}

void Host::stop() {
  end_all();
  const std::lock_guard lock(mutex_);
  shards_.clear();
}

}  // namespace hermod::cluster
