#include "cluster/shard/edits.h"

#include <future>

#include "base/error.h"

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;

constexpr auto kLookAgainAfter = 20ms;

template <typename Future>
bool is_ready(const Future& future, std::chrono::milliseconds wait = {}) {
  return future.wait_for(wait) == std::future_status::ready;
}

}  // namespace

class Edits::Edit {
 public:
  Edit(const proto::BeginEditRequest& request, ReplicaPtr replica, Registry& registry)
      : registry_(registry), holder_(request.pin().holder()), tenure_(replica->tenure()) {
    deleted_rows_ =
        std::async(std::launch::async, [this, kind = request.kind(), replica = std::move(replica)] {
          return replica->edit(kind, std::bind_front(&Edit::await_decision, this));
        });
  }

  ~Edit() { decide({}); }

  Begun await_turn(const table::CheckRunning& check) const {
    while (!is_ready(snapshot_, kLookAgainAfter)) {
      if (has_ended()) {
        deleted_rows_.get();
      }
      check();
    }
    return {tenure_, snapshot_.get()};
  }

  /// Only the first decision counts.
  void decide(proto::EndEditRequest request) {
    std::call_once(decided_, [&] { decision_.set_value(std::move(request)); });
  }

  bool has_ended() const { return is_ready(deleted_rows_); }
  std::uint64_t await_end() const { return deleted_rows_.get(); }

 private:
  proto::EndEditRequest await_decision(const table::SnapshotPtr& snapshot) {
    turn_.set_value(snapshot);
    const auto deadline = std::chrono::steady_clock::now() + kLongestHold;
    std::future<proto::EndEditRequest> decision = decision_.get_future();
    while (!is_ready(decision, kLookAgainAfter)) {
      if (!registry_.view()->members.contains(holder_) ||
          std::chrono::steady_clock::now() > deadline) {
        fail(ErrorCode::kUnavailable, "it stopped waiting for the statement");
      }
    }
    return decision.get();
  }

  Registry& registry_;
  const MemberId holder_;
  const std::uint64_t tenure_;
  std::promise<table::SnapshotPtr> turn_;
  const std::shared_future<table::SnapshotPtr> snapshot_ = turn_.get_future();
  std::once_flag decided_;
  std::promise<proto::EndEditRequest> decision_;
  /// Last, so that the thread ends first.
  std::shared_future<std::uint64_t> deleted_rows_;
};

Edits::~Edits() {
  // One may be waiting for its turn behind another.
  for (const auto& [key, edit] : edits_) {
    edit->decide({});
  }
}

Edits::Begun Edits::begin(const proto::BeginEditRequest& request, const ReplicaPtr& replica,
                          const table::CheckRunning& check) {
  const Key key(request.pin().pin(), request.pin().shards().numbers(0));
  std::shared_ptr<Edit> edit;
  {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Edit>& listed = edits_[key];
    if (listed == nullptr || listed->has_ended()) {
      listed = std::make_shared<Edit>(request, replica, registry_);
    }
    edit = listed;
  }
  try {
    return edit->await_turn(check);
  } catch (const Error&) {
    edit->decide({});
    throw;
  }
}

std::uint64_t Edits::end(const proto::EndEditRequest& request) {
  std::shared_ptr<Edit> edit;
  {
    const std::lock_guard lock(mutex_);
    if (auto listed = edits_.extract({request.edit(), request.shards().numbers(0)})) {
      edit = std::move(listed.mapped());
    }
  }
  if (edit == nullptr) {
    fail(ErrorCode::kUnavailable, "it stopped waiting for the statement");
  }
  edit->decide(request);
  return edit->await_end();
}

void Edits::abandon(std::uint64_t id) {
  const std::lock_guard lock(mutex_);
  for (const auto& [key, edit] : edits_) {
    if (key.first == id) {
      edit->decide({});
    }
  }
}

void Edits::reap() {
  const std::lock_guard lock(mutex_);
  std::erase_if(edits_, [](const auto& entry) { return entry.second->has_ended(); });
}

}  // namespace hermod::cluster
