#include "table/jobs/flusher.h"

#include <map>

#include "base/log.h"
#include "table/jobs/merge.h"
#include "table/segments/segment_maker.h"

namespace hermod::table {

Snapshot Flusher::flush(const SegmentList::Lock& lock) {
  if (const SnapshotPtr unchanged = segments_.open_segments();
      !journal_.needs_flush(journal_.lock())) {
    return *unchanged;
  }
  Snapshot flushed;
  try {
    environment_.job_log.record("flush", journal_.definition()->name,
                                [&] { flushed = store(lock); });
  } catch (const Error& error) {
    environment_.pressure.note_flush(error);
    throw;
  }
  environment_.pressure.note_flush(std::nullopt);
  try {
    environment_.binlog.trim();
  } catch (const Error& error) {
    log::warn("the binlog keeps its old files until the next flush: {}", error.what());
  }
  return flushed;
}

Snapshot Flusher::store(const SegmentList::Lock& lock) {
  segments_.prepare_to_save(lock);
  auto [cut, snapshot] = committer_.commit_for_flush();

  Snapshot flushed = *snapshot;
  std::erase_if(flushed.segments, [](const auto& entry) { return entry.phase == Phase::kRam; });
  std::map<std::uint64_t, index::SegmentPtr> on_disk;
  for (const SegmentEntry& entry : merge_small_segments(*std::exchange(snapshot, nullptr))) {
    on_disk[entry.id] = copy_to_disk(segments_.files(), entry);
    flushed.segments.push_back(entry);
  }
  if (!on_disk.empty()) {
    segments_.files().sync_directory();
  }

  environment_.catalog.save_rows(journal_.table(), cut.keys);
  environment_.catalog.save_replies(journal_.table(), cut.replies);
  const auto move_to_disk = [&on_disk](Snapshot& next) {
    for (SegmentEntry& entry : next.segments) {
      if (const auto copy = on_disk.find(entry.id); copy != on_disk.end()) {
        entry.segment = copy->second;
        entry.phase = Phase::kDisk;
      }
    }
  };
  segments_.save(lock, move_to_disk, cut.checkpoint);
  if (environment_.holds_shards) {
    for (const auto& [key, reply] : cut.replies) {
      unpublished_replies_[key] = reply;
    }
  }
  journal_.finish_flush(journal_.lock());
  move_to_disk(flushed);
  return flushed;
}

/// Returns the snapshot's segments in RAM, as they are after that. Commits would otherwise leave
/// a file for every few rows.
std::vector<SegmentEntry> Flusher::merge_small_segments(const Snapshot& snapshot) {
  const MergeLimits limits = merge_limits(environment_, Phase::kRam);
  std::vector<SegmentEntry> entries;
  std::vector<Merge> merges;
  for (const SegmentRun& group : merge_groups(snapshot.segments, Phase::kRam)) {
    for (const MergeRange range : pack(sizes_of(group), limits)) {
      if (range.count == 1) {
        entries.push_back(group[range.first]);
      } else {
        // A later commit may have widened a column, which this flush's manifest will not say.
        merges.emplace_back(environment_, segments_, *snapshot.definition, run_of(group, range),
                            Workers());
        entries.push_back(merges.back().output());
      }
    }
  }
  segments_.publish([&](Snapshot& next) {
    for (const Merge& merge : merges) {
      merge.apply_to(next);
    }
  });
  return entries;
}

}  // namespace hermod::table
