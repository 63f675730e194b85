#include "cluster/shard/publisher.h"

#include <absl/cleanup/cleanup.h>

#include "base/error.h"

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;

// These bound what the next owner must replay, and what Kafka must still have.
constexpr std::size_t kPublishBytes = 32 << 20;
constexpr auto kPublishAge = 10s;
constexpr auto kPublishAgainAfter = 1s;

}  // namespace

Publisher::Publisher(Replica& replica, table::CheckRunning check, std::function<void()> on_done)
    : replica_(replica),
      check_(std::move(check)),
      on_done_(std::move(on_done)),
      applied_(replica.position().sequence),
      published_(applied_) {}

void Publisher::note_applied(std::size_t bytes, std::int64_t sequence) {
  if (unpublished_bytes_ == 0) {
    unpublished_since_ = Clock::now();
  }
  unpublished_bytes_ += bytes + 1;
  applied_ = sequence;
}

void Publisher::note_log_start(std::int64_t sequence) {
  log_start_ = sequence;
}

void Publisher::note_definition(const table::DefinitionPtr& definition) {
  is_behind_catalog_ |= std::exchange(definition_, definition) != definition;
}

void Publisher::hurry() {
  wanted_ = wanted_.value_or(applied_);
}

bool Publisher::is_publish_due() const {
  return applied_ > published_ &&
         (unpublished_bytes_ >= kPublishBytes || Clock::now() >= unpublished_since_ + kPublishAge ||
          log_start_ > published_ || wanted_ > published_ || !failure_.empty());
}

void Publisher::tick() {
  if (has_ended_.exchange(false)) {
    collect();
  }
  const bool publishes = is_publish_due();
  if (running_.valid() || Clock::now() < not_before_ || !(publishes || is_behind_catalog_)) {
    return;
  }
  const bool follows = std::exchange(is_behind_catalog_, false);
  unpublished_bytes_ = publishes ? 0 : unpublished_bytes_;
  running_ = std::async(std::launch::async, [=, this, stored = publishes ? applied_ : published_] {
    const absl::Cleanup tell = [this] {
      has_ended_ = true;
      on_done_();
    };
    if (publishes) {
      replica_.publish();
    }
    if (follows) {
      replica_.follow_catalog(check_);
    }
    return stored;
  });
}

void Publisher::collect() {
  try {
    published_ = running_.get();
    failure_.clear();
  } catch (const Error& error) {
    failure_ = error.what();
    is_behind_catalog_ = true;
    not_before_ = Clock::now() + kPublishAgainAfter;
  }
}

}  // namespace hermod::cluster
