// How a shard takes its share of an offline build.

#include "cluster/shard/replica.h"

namespace hermod::cluster {

bool Replica::stage(const proto::Build& build, const table::CheckRunning& check) {
  const std::lock_guard attaching(attaching_mutex_);
  return stage_unless_attached(build, check);
}

bool Replica::stage_unless_attached(const proto::Build& build, const table::CheckRunning& check) {
  if (services_.database.has_attached(table_->name(), build)) {
    return false;
  }
  if (staged_ == nullptr || staged_fingerprint_ != build.fingerprint()) {
    staged_ = nullptr;
    // For the columns that the build has.
    follow_catalog(check);
    staged_ = services_.database.stage(table_->name(), build, check);
    staged_fingerprint_ = build.fingerprint();
  }
  return true;
}

void Replica::unstage(const proto::Build& build) {
  const std::lock_guard attaching(attaching_mutex_);
  if (staged_fingerprint_ == build.fingerprint()) {
    staged_ = nullptr;
  }
}

void Replica::attach(const proto::Build& build, const table::CheckRunning& check) {
  const std::lock_guard attaching(attaching_mutex_);
  check_not_spoilt();
  if (!stage_unless_attached(build, check)) {
    return;
  }
  const std::shared_ptr<const table::StagedBuild> staged = std::exchange(staged_, nullptr);
  const std::lock_guard turn(turn_);
  table_->commit();
  hold_back(table_->snapshot());
  try {
    services_.database.attach(table_->name(), *staged, check);
    publish();
  } catch (const Error&) {
    // Only the storage knows whether it counts.
    is_spoilt_ = true;
    throw;
  }
  hold_back(nullptr);
}

}  // namespace hermod::cluster
