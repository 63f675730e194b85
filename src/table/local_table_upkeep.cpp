// A table's offloads and retention, and the recovery of keys that it lacks.

#include <algorithm>

#include "table/keys/key_recovery.h"
#include "table/local_table.h"
#include "table/remote/upkeep.h"

namespace hermod::table {
namespace {

/// Bounds the memory of one write, and how long it holds off other writers.
constexpr std::uint32_t kKeysDeletedAtOnce = 20'000;

using SegmentTest = std::function<bool(const SegmentEntry&)>;

/// Some of the live rows of the segments that pass the test.
std::vector<index::RowSet> some_rows_of(const Snapshot& snapshot, const SegmentTest& test) {
  std::vector<index::RowSet> chosen;
  std::uint32_t count = 0;
  for (const SegmentEntry& entry : snapshot.segments) {
    index::RowSet& rows = chosen.emplace_back();
    const index::RowNumber end = test(entry) ? entry.segment->row_count() : 0;
    for (index::RowNumber row = 0; row < end && count < kKeysDeletedAtOnce; ++row) {
      if (!entry.deleted->contains(row)) {
        rows.insert(row);
        ++count;
      }
    }
  }
  return chosen;
}

}  // namespace

void LocalTable::offload() {
  if (id() == kRejectsId) {
    fail(ErrorCode::kBadRequest, "{} belongs to this server, and cannot be offloaded", name_);
  }
  const CheckRunning check = [this] { check_running(); };
  const Merger::Lock merging = merger_.hold_merges();
  flush_own_rows(segments_.lock_for_change());
  if (environment_.remote != nullptr) {
    // Or else they would be uploaded only to be fetched again.
    merger_.finish_merges(merging, check);
  }
  offloader_.offload(check);
}

void LocalTable::publish() {
  offloader_.publish([this] { check_running(); });
  // It may have flushed.
  schedule_disk_merge(std::chrono::seconds(1));
}

void LocalTable::offload_what_is_due() {
  offloader_.run_due([this] { check_running(); });
  // It may have flushed.
  schedule_disk_merge(std::chrono::seconds(1));
}

void LocalTable::drop_what_has_expired() {
  const DefinitionPtr table = definition();
  const SegmentTest has_expired = [&, now = environment_.clock.timestamp()](const auto& entry) {
    return entry.phase != Phase::kRam &&
           expiry_of(*table, entry.partition).value_or(kEndOfTime) <= now;
  };
  environment_.job_log.record("retention", name_, [&] {
    if (table->has_key()) {
      // Their keys must go too, and be in the binlog for that.
      const auto choose = [&](const SnapshotPtr& rows) { return some_rows_of(*rows, has_expired); };
      while (delete_rows(choose) > 0) {
        check_running();
      }
      flush();
      return;
    }
    const Merger::Lock merging = merger_.hold_merges();
    segments_.snapshot();
    const SegmentList::Lock changing = segments_.lock_for_change();
    check_running();
    segments_.prepare_to_save(changing);
    segments_.save(changing, [&](Snapshot& next) { std::erase_if(next.segments, has_expired); });
  });
}

void LocalTable::recover_keys_if_lacking() {
  if (!lacks_keys_) {
    return;
  }
  const std::lock_guard recovering(recovery_mutex_);
  if (!lacks_keys_) {
    return;
  }
  environment_.job_log.record("keys", name_, [&] {
    // A save that failed may still be what a restart finds.
    note_keys(Keys::kLacking);
    recover_keys(environment_.catalog, id(), *snapshot(), [this] { check_running(); });
    note_keys(Keys::kMapped);
  });
}

void LocalTable::note_keys(Keys keys) {
  const SegmentList::Lock changing = segments_.lock_for_change();
  check_running();
  proto::RemoteState state = segments_.remote(changing);
  state.set_lacks_keys(keys == Keys::kLacking);
  lacks_keys_ = true;
  segments_.save_remote(changing, std::move(state));
  lacks_keys_ = keys == Keys::kLacking;
}

}  // namespace hermod::table
