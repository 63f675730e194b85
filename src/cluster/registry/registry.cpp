#include "cluster/registry/registry.h"

#include "base/error.h"
#include "base/log.h"
#include "cluster/registry/balance.h"
#include "cluster/registry/stored_state.h"

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kTick = 100ms;
constexpr int kBeatsPerTimeout = 8;

/// The rest of the timeout is a margin for clocks that run at different rates.
std::chrono::milliseconds lease_of(std::chrono::milliseconds timeout) {
  return timeout * 7 / 8;
}

}  // namespace

struct Registry::Session {
  Session(const Settings& settings, std::function<void()> on_event)
      : zookeeper(settings, std::move(on_event)), stored(zookeeper) {}

  ZooKeeper zookeeper;
  StoredState stored;
};

Registry::Registry(Settings settings, Member self)
    : settings_(std::move(settings)),
      self_(std::move(self)),
      timeout_(settings_.zookeeper_timeout),
      secret_(settings_.secret),
      heart_("keep up with the cluster", kTick, [this] { keep_up(); }) {}

Registry::~Registry() {
  leave();
}

void Registry::join(std::function<void()> on_change) {
  on_change_ = std::move(on_change);
  const Clock::time_point started = Clock::now();
  for (bool has_warned = false;; has_warned = true) {
    try {
      keep_up();
      break;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnavailable || Clock::now() > started + 2 * timeout() + 2s) {
        throw;
      }
      if (!has_warned) {
        log::info("waiting to join the cluster: {}", error.what());
      }
      std::this_thread::sleep_for(kTick);
    }
  }
  heart_.start();
}

void Registry::leave() {
  heart_.stop();
  end_session();
}

void Registry::keep_up() {
  if (session_ != nullptr && session_->zookeeper.has_expired()) {
    log::warn("ZooKeeper has ended this node's session, so it joins again with no shards");
    end_session();
    on_change_();
  }
  if (self_id_ == kNobody) {
    start_session();
  }
  const std::shared_ptr<Session> current = session();
  if (Clock::now() >= last_beat_ + timeout() / kBeatsPerTimeout) {
    beat(*current);
  }
  if (has_event_.exchange(false)) {
    try {
      const std::lock_guard storing(storing_mutex_);
      reload(*current);
    } catch (const Error&) {
      has_event_ = true;
      throw;
    }
  }
}

void Registry::start_session() {
  std::shared_ptr<Session> next = session_;
  if (next == nullptr) {
    next = std::make_shared<Session>(settings_, [this] {
      has_event_ = true;
      heart_.wake();
    });
    timeout_ = next->zookeeper.timeout();
    const std::lock_guard lock(mutex_);
    session_ = next;
  }
  const std::lock_guard storing(storing_mutex_);
  const std::string secret =
      settings_.secret.empty() ? next->stored.shared_secret() : settings_.secret;
  if (!next->stored.join(self_)) {
    fail(ErrorCode::kUnavailable,
         "ZooKeeper has another node named {}, or has not yet noticed its end", self_.name);
  }
  const std::lock_guard lock(mutex_);
  secret_ = secret;
  last_beat_ = {};
  self_id_ = next->zookeeper.session();
  has_event_ = true;
}

void Registry::end_session() {
  std::shared_ptr<Session> ended;
  const std::lock_guard lock(mutex_);
  self_id_ = kNobody;
  ended = std::move(session_);
}

void Registry::beat(Session& session) {
  const Clock::time_point sent = Clock::now();
  if (!StoredState::beat(session.zookeeper, self_)) {
    end_session();
    fail(ErrorCode::kUnavailable, "this node has been removed from ZooKeeper");
  }
  const std::lock_guard lock(mutex_);
  last_beat_ = sent;
}

void Registry::check_lease(MemberId member) const {
  const std::lock_guard lock(mutex_);
  if (member == kNobody || member != self_id_ || Clock::now() > last_beat_ + lease_of(timeout())) {
    fail(ErrorCode::kNotReady, "node {} has lost touch with ZooKeeper", self_.name);
  }
}

std::string Registry::secret() const {
  const std::lock_guard lock(mutex_);
  return secret_;
}

std::shared_ptr<Registry::Session> Registry::session() const {
  const std::lock_guard lock(mutex_);
  if (session_ == nullptr) {
    fail(ErrorCode::kUnavailable, "node {} has no session with ZooKeeper", self_.name);
  }
  return session_;
}

ViewPtr Registry::view() const {
  const std::lock_guard lock(mutex_);
  return view_;
}

ViewPtr Registry::reload(Session& session) {
  ViewPtr loaded = std::make_shared<View>(session.stored.load());
  {
    const std::lock_guard lock(mutex_);
    view_ = loaded;
  }
  on_change_();
  return loaded;
}

ViewPtr Registry::fresh_view() {
  const std::shared_ptr<Session> current = session();
  const std::int32_t latest = current->zookeeper.latest_version(StoredState::kCatalog);
  if (ViewPtr known = view(); known->version >= latest) {
    return known;
  }
  const std::lock_guard storing(storing_mutex_);
  const ViewPtr known = view();
  return known->version >= latest ? known : reload(*current);
}

ViewPtr Registry::view_at_least(std::int32_t version) {
  const ViewPtr known = view();
  return known->version >= version ? known : fresh_view();
}

void Registry::require_member(MemberId member) {
  if (view()->members.contains(member)) {
    return;
  }
  const std::shared_ptr<Session> current = session();
  const std::lock_guard storing(storing_mutex_);
  if (!reload(*current)->members.contains(member)) {
    fail(ErrorCode::kNotReady, "the asking node has lost touch with ZooKeeper");
  }
}

ViewPtr Registry::change(const Change& change) {
  const std::shared_ptr<Session> current = session();
  const std::lock_guard storing(storing_mutex_);
  while (true) {
    current->zookeeper.latest_version(StoredState::kCatalog);
    ViewPtr before = reload(*current);
    State after = before->state;
    change(after);
    settle(after, before->members, before->version + 1, current_time());
    if (after == before->state) {
      return before;
    }
    if (current->stored.save(*before, after)) {
      return reload(*current);
    }
  }
}

}  // namespace hermod::cluster
