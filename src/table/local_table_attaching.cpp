// How an offline build becomes part of a table.

#include <algorithm>

#include "base/log.h"
#include "table/arrange/grades.h"
#include "table/keys/key_recovery.h"
#include "table/local_table.h"
#include "table/offline/parts.h"
#include "table/offline/staging.h"
#include "table/remote/remote.h"

namespace hermod::table {
namespace {

constexpr int kMaxRememberedBuilds = 1000;

/// `after` is the table's segments with their new deletes, and then the build's `added`.
void join_build(Snapshot& snapshot, std::span<const SegmentEntry> after, std::size_t added) {
  absl::flat_hash_map<std::uint64_t, const SegmentEntry*> by_id;
  for (const SegmentEntry& entry : after) {
    by_id[entry.id] = &entry;
  }
  for (SegmentEntry& entry : snapshot.segments) {
    entry.deleted = by_id.at(entry.id)->deleted;
  }
  snapshot.segments.insert(snapshot.segments.end(), after.last(added).begin(), after.end());
}

proto::History with_build(proto::History history, std::uint64_t fingerprint) {
  if (history.attached_size() == kMaxRememberedBuilds) {
    history.mutable_attached()->erase(history.attached().begin());
  }
  history.add_attached(fingerprint);
  return history;
}

}  // namespace

bool LocalTable::has_attached(const proto::Build& build) {
  const SegmentList::Lock lock = segments_.lock_for_change();
  return std::ranges::count(segments_.history(lock).attached(), build.fingerprint()) > 0;
}

void LocalTable::attach(const proto::Build& build, const CheckRunning& check) {
  const std::lock_guard alone(refresh_mutex_);
  if (has_attached(build)) {
    fail_already_attached(build, name_);
  }
  attach(stage(build, check), check);
}

StagedBuild LocalTable::stage(const proto::Build& build, const CheckRunning& check) {
  const RowId next_row_id = [&] {
    const Journal::Lock lock = journal_.lock();
    return journal_.keys().next_row_id();
  }();
  segments_.prepare_to_save(segments_.lock_for_change());
  StagedBuild staged;
  arrange("stage", environment_.remote->workers(), check, [&](const ArrangeJob& job) {
    staged = stage_build(environment_, segments_, *definition(), build, next_row_id, job);
  });
  return staged;
}

void LocalTable::attach(const StagedBuild& build, const CheckRunning& check) {
  const Merger::Lock merging = merger_.hold_merges();
  // Most of the buffer is flushed before writers have to wait.
  flush_own_rows(segments_.lock_for_change());
  const WriterGate::Shut no_writers = writer_gate_.shut();
  recover_keys_if_lacking();
  flush_own_rows(segments_.lock_for_change());
  arrange("attach", Workers(), check, [&](const ArrangeJob& job) { switch_to(build, job); });
  schedule_disk_merge(std::chrono::seconds(1));
}

/// The map of keys changes before the manifest does. It is marked as lacking meanwhile, so that
/// after a failure or a crash it is made again from the segments, whichever they then are.
void LocalTable::switch_to(const StagedBuild& build, const ArrangeJob& job) {
  Snapshot after = *snapshot();
  const bool has_key = after.definition->has_key();
  after.segments.insert(after.segments.end(), build.segments.begin(), build.segments.end());
  const std::span added = std::span(after.segments).last(build.segments.size());
  if (has_key) {
    restart_row_ids(build);
    note_keys(Keys::kLacking);
    job.progress.begin("keys");
    take_over_keys(environment_.catalog, id(), after, added.size(), job.check_running);
  }
  if (after.definition->tiering && tiers_overlap(after.segments, *after.definition)) {
    for (SegmentEntry& entry : added) {
      entry.tier.reset();
    }
  }
  {
    const SegmentList::Lock lock = segments_.lock_for_change();
    job.check_running();
    Checkpoint checkpoint = segments_.checkpoint(lock);
    proto::History history = segments_.history(lock);
    if (has_key) {
      checkpoint.next_row_id = build.end_row_id;
    } else {
      history = with_build(std::move(history), build.fingerprint);
    }
    segments_.prepare_to_save(lock);
    segments_.save(
        lock, [&](Snapshot& next) { join_build(next, after.segments, added.size()); }, history,
        checkpoint);
  }
  if (has_key) {
    try {
      note_keys(Keys::kMapped);
    } catch (const Error& error) {
      log::warn("the next write to {} will map its keys again: {}", name_, error.what());
    }
  }
}

void LocalTable::restart_row_ids(const StagedBuild& build) {
  const Journal::Lock lock = journal_.lock();
  if (journal_.keys().next_row_id() > build.first_row_id) {
    fail(ErrorCode::kUnavailable,
         "{} has changed too much since the build '{}' was copied; attach it again", name_,
         build.name);
  }
  journal_.keys().restart_at(build.end_row_id);
}

}  // namespace hermod::table
