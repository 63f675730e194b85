#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>

#include "cluster/peers/peers.h"
#include "cluster/shard/pins.h"
#include "cluster/ticker.h"

namespace hermod::cluster {

/// What this node's statements have pinned, on any node. In the background it renews the pins that
/// are in use and releases the others. Any thread may call.
class Leases {
 public:
  /// All must outlive it, and it every Lease.
  Leases(Registry& registry, Peers& peers, Pins& own_pins);

 private:
  friend class Lease;
  using Requests = std::map<MemberId, proto::UnpinRequest>;

  Requests take_due();
  void tell_owners();

  Registry& registry_;
  Peers& peers_;
  Pins& own_pins_;
  std::mutex mutex_;
  /// By pin: the other nodes that have been asked for it.
  std::map<std::uint64_t, std::set<MemberId>> in_use_;
  Requests untold_;
  std::chrono::steady_clock::time_point next_renewal_;
  Ticker ticker_;
};

/// One pin. It is released when this is destroyed. Any thread may call.
class Lease {
 public:
  explicit Lease(Leases& leases);
  Lease(const Lease&) = delete;
  ~Lease();

  std::uint64_t id() const { return id_; }
  /// What to ask of an owner.
  proto::PinRequest request_to(const Member& owner, const proto::Shards& shards);

 private:
  Leases& leases_;
  const std::uint64_t id_;
};

}  // namespace hermod::cluster
