#include "cluster/table/leases.h"

#include "cluster/peers/router.h"
#include "cluster/random_id.h"
#include "cluster/shard/methods.h"

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;

/// Well within the time after which Pins lets one go.
constexpr auto kRenewEvery = 1min;

}  // namespace

Leases::Leases(Registry& registry, Peers& peers, Pins& own_pins)
    : registry_(registry),
      peers_(peers),
      own_pins_(own_pins),
      ticker_("unpin what queries have read", 200ms, [this] { tell_owners(); }) {
  ticker_.start();
}

Leases::Requests Leases::take_due() {
  const std::lock_guard lock(mutex_);
  if (const auto now = std::chrono::steady_clock::now(); now >= next_renewal_) {
    next_renewal_ = now + kRenewEvery;
    for (const auto& [pin, owners] : in_use_) {
      own_pins_.renew(pin);
      for (const MemberId owner : owners) {
        untold_[owner].add_renewed(pin);
      }
    }
  }
  return std::exchange(untold_, {});
}

void Leases::tell_owners() {
  std::vector<std::pair<const Member*, proto::UnpinRequest>> calls;
  Requests due = take_due();
  const ViewPtr view = registry_.view();
  for (auto& [id, request] : due) {
    if (const auto member = view->members.find(id); member != view->members.end()) {
      calls.emplace_back(&member->second, std::move(request));
    }
  }
  run_together(calls.size(), [&](std::size_t task) {
    const auto& [owner, request] = calls[task];
    try {
      peers_.call(*owner, methods::kUnpin, request, give_up_after(1s));
    } catch (const Error&) {
      const std::lock_guard lock(mutex_);
      untold_[owner->id].MergeFrom(request);
    }
  });
}

Lease::Lease(Leases& leases) : leases_(leases), id_(random_id()) {
  const std::lock_guard lock(leases.mutex_);
  leases.in_use_.try_emplace(id_);
}

Lease::~Lease() {
  leases_.own_pins_.unpin(id_);
  const std::lock_guard lock(leases_.mutex_);
  const auto ended = leases_.in_use_.extract(id_);
  for (const MemberId owner : ended.mapped()) {
    leases_.untold_[owner].add_pins(id_);
  }
}

proto::PinRequest Lease::request_to(const Member& owner, const proto::Shards& shards) {
  proto::PinRequest request;
  *request.mutable_shards() = shards;
  request.set_pin(id_);
  request.set_holder(leases_.registry_.self());
  if (const std::lock_guard lock(leases_.mutex_); owner.id != request.holder()) {
    leases_.in_use_[id_].insert(owner.id);
  }
  return request;
}

}  // namespace hermod::cluster
