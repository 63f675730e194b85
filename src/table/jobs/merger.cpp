#include "table/jobs/merger.h"

#include <algorithm>

#include "table/arrange/job.h"

namespace hermod::table {
namespace {

/// With so many segments in a partition, merges go on even under a bulk load.
constexpr std::size_t kUrgentSegments = 128;

bool lacks_an_index(const SegmentEntry& entry, const TableDefinition& definition) {
  return std::any_of(definition.indexes.begin(), definition.indexes.end(),
                     [&](const auto& index) { return entry.segment->copy_for(index) == nullptr; });
}

bool has_other_indexes(const SegmentEntry& entry, const TableDefinition& definition) {
  return entry.segment->copies().size() != definition.indexes.size() ||
         lacks_an_index(entry, definition);
}

}  // namespace

void Merger::merge_in_ram() {
  const SegmentList::Lock lock = segments_.lock_for_change();
  const MergeLimits limits = merge_limits(environment_, Phase::kRam);
  const SnapshotPtr snapshot = segments_.open_segments();
  for (const SegmentRun& group : merge_groups(snapshot->segments, Phase::kRam)) {
    if (const MergeRange range = choose_merge(sizes_of(group), limits); range.count > 0) {
      const Merge merge(environment_, segments_, *snapshot->definition, run_of(group, range),
                        Workers());
      segments_.publish([&](Snapshot& next) { merge.apply_to(next); });
    }
  }
}

SegmentRun Merger::choose_among(const std::vector<SegmentRun>& groups, std::size_t least_segments) {
  const MergeLimits limits = merge_limits(environment_, Phase::kDisk);
  SegmentRun best;
  for (const SegmentRun& group : groups) {
    if (group.size() < least_segments) {
      continue;
    }
    if (const MergeRange range = choose_merge(sizes_of(group), limits); range.count > best.size()) {
      best = run_of(group, range);
    }
  }
  return best;
}

SegmentRun Merger::choose_on_disk() {
  const bool is_busy = environment_.pressure.is_bulk_loading();
  const SnapshotPtr snapshot = segments_.snapshot();
  // Local segments come first and keep to themselves, so that they need no storage to be merged.
  SegmentRun best =
      choose_among(runs_in(snapshot->segments, Phase::kDisk), is_busy ? kUrgentSegments : 0);
  if (best.empty() && !is_busy) {
    best = choose_among(runs_in(snapshot->segments, Phase::kRemote), 0);
  }
  for (const SegmentEntry& entry : snapshot->segments) {
    if (best.empty() && !is_busy && entry.phase != Phase::kRam &&
        lacks_an_index(entry, *snapshot->definition)) {
      best = {entry};
    }
  }
  return best;
}

Merger::Progress Merger::merge_on_disk() {
  const Lock lock(mutex_, std::try_to_lock);
  if (!lock.owns_lock()) {
    return Progress::kPutOff;
  }
  const bool is_busy = environment_.pressure.is_bulk_loading();
  SegmentRun inputs = choose_on_disk();
  if (inputs.empty()) {
    return is_busy ? Progress::kPutOff : Progress::kNothingToDo;
  }
  const auto give_way = [&] {
    if (waiting_holders_ > 0 || environment_.stopping) {
      fail(ErrorCode::kCancelled, "the merge gave way");
    }
  };
  try {
    environment_.job_log.record("merge", segments_.open_segments()->definition->name,
                                [&] { replace_on_disk(std::move(inputs), Workers(), give_way); });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCancelled) {
      throw;
    }
    return Progress::kPutOff;
  }
  return Progress::kMerged;
}

Merger::Lock Merger::hold_merges() {
  ++waiting_holders_;
  Lock lock(mutex_);
  --waiting_holders_;
  return lock;
}

void Merger::optimize(const Lock&) {
  const MergeLimits limits = merge_limits(environment_, Phase::kDisk);
  std::vector<SegmentRun> runs;
  std::size_t most_memory = 1;
  const DefinitionPtr definition = segments_.snapshot()->definition;
  for (const SegmentRun& group : merge_groups(segments_.snapshot()->segments, Phase::kDisk)) {
    for (const MergeRange range : pack(sizes_of(group), limits)) {
      const SegmentEntry& first = group[range.first];
      if (range.count > 1 || !first.deleted->empty() || has_other_indexes(first, *definition)) {
        runs.push_back(run_of(group, range));
        most_memory = std::max(most_memory, memory_to_merge(runs.back()));
      }
    }
  }
  const Workers workers(environment_.threads);
  workers.at_most(limits.memory / most_memory)
      .for_each(runs.size(), [&](std::size_t task, std::size_t) {
        replace_on_disk(std::move(runs[task]), workers, [] {});
      });
}

void Merger::finish_merges(const Lock&, const std::function<void()>& checkpoint) {
  while (true) {
    SegmentRun inputs = choose_among(merge_groups(segments_.snapshot()->segments, Phase::kDisk), 0);
    if (inputs.empty()) {
      return;
    }
    replace_on_disk(std::move(inputs), Workers(environment_.threads), checkpoint);
  }
}

void Merger::complete_indexes(const Lock&, const ArrangeJob& job) {
  const DefinitionPtr definition = segments_.snapshot()->definition;
  std::vector<SegmentEntry> lacking = segments_.snapshot()->segments;
  std::erase_if(lacking, [&](const SegmentEntry& entry) {
    return entry.phase == Phase::kRam || !lacks_an_index(entry, *definition);
  });
  std::uint64_t rows = 0;
  std::size_t most_memory = 1;
  for (const SegmentEntry& entry : lacking) {
    rows += entry.live_rows();
    most_memory = std::max(most_memory, memory_to_merge({&entry, 1}) +
                                            entry.live_rows() * index::kSortedCopyBytesPerRow);
  }
  job.progress.begin("build", rows);
  job.workers.at_most(job.memory_bytes / most_memory)
      .for_each(lacking.size(), [&](std::size_t task, std::size_t) {
        const std::uint32_t live_rows = lacking[task].live_rows();
        replace_on_disk({std::move(lacking[task])}, job.workers, job.check_running);
        job.progress.advance(live_rows);
      });
}

void Merger::replace_on_disk(SegmentRun inputs, const Workers& workers,
                             std::function<void()> checkpoint) {
  segments_.prepare_to_save(segments_.lock_for_change());
  const DefinitionPtr definition = segments_.open_segments()->definition;
  const Merge merge(environment_, segments_, *definition, std::move(inputs), workers,
                    std::move(checkpoint));
  segments_.save(segments_.lock_for_change(), [&](Snapshot& next) { merge.apply_to(next); });
}

}  // namespace hermod::table
