#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "cluster/registry/view.h"
#include "cluster/settings.h"
#include "cluster/ticker.h"

namespace hermod::cluster {

/// This node's membership, and its knowledge of the cluster. When its session expires it joins
/// again, as a new member. What needs ZooKeeper throws kUnavailable while that is out of reach. Any
/// thread may call.
class Registry {
 public:
  /// May be called several times, each on a copy of the latest state. To change nothing, return or
  /// throw. It must not use the registry, but for view() and self().
  using Change = std::function<void(State&)>;

  /// `self` needs no id.
  Registry(Settings settings, Member self);
  ~Registry();

  /// Waits for ZooKeeper, and for an earlier life of this node to time out, but not for ever.
  /// `on_change` is called after each new view, and must not block.
  void join(std::function<void()> on_change);
  /// Ends the session, which the others see at once.
  void leave();

  /// kNobody between two sessions.
  MemberId self() const { return self_id_; }
  /// What the nodes show each other.
  std::string secret() const;
  /// How long the death of a node may go unnoticed.
  std::chrono::milliseconds timeout() const { return timeout_; }
  /// Throws kNotReady unless a heartbeat has shown, so recently that the session cannot have
  /// expired since, that this node is `member`. Nobody else can then have been given its shards.
  void check_lease(MemberId member) const;

  /// The latest that a watch has brought.
  ViewPtr view() const;
  /// With every change that was made before the call, by whichever node.
  ViewPtr fresh_view();
  ViewPtr view_at_least(std::int32_t version);
  /// Makes sure that view() has heard of the member. Throws kNotReady if it is none.
  void require_member(MemberId member);
  /// Applies the change and settles its consequences. Returns a view that has it.
  ViewPtr change(const Change& change);

 private:
  struct Session;
  using Clock = std::chrono::steady_clock;

  void keep_up();
  void start_session();
  void end_session();
  void beat(Session& session);
  std::shared_ptr<Session> session() const;
  ViewPtr reload(Session& session);

  const Settings settings_;
  const Member self_;
  std::function<void()> on_change_;
  std::atomic<MemberId> self_id_ = kNobody;
  std::atomic<std::chrono::milliseconds> timeout_;
  std::atomic<bool> has_event_ = false;

  /// Held while the stored state is read or written. Taken before `mutex_`.
  std::mutex storing_mutex_;
  mutable std::mutex mutex_;
  std::shared_ptr<Session> session_;
  Clock::time_point last_beat_;
  std::string secret_;
  ViewPtr view_ = std::make_shared<View>();

  Ticker heart_;
};

}  // namespace hermod::cluster
