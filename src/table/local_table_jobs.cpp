// When a table's commits, flushes and merges run.

#include <algorithm>

#include "table/local_table.h"

namespace hermod::table {

using namespace std::chrono_literals;

void LocalTable::schedule(JobKind kind, Clock::Instant due, void (LocalTable::*job)()) {
  environment_.scheduler.schedule(kind, id(), due, [weak = weak_from_this(), job] {
    if (const LocalTablePtr table = weak.lock()) {
      const std::shared_lock running(table->jobs_mutex_);
      if (!table->is_closed_ && !table->is_dropped_) {
        (*table.*job)();
      }
    }
  });
}

void LocalTable::schedule_even_if_closed(JobKind kind, std::chrono::nanoseconds delay,
                                         void (LocalTable::*job)()) {
  environment_.scheduler.schedule(
      kind, id(), environment_.clock.now() + delay,
      [&environment = environment_, table_id = id(), job] {
        if (const LocalTablePtr table = environment.open_table(table_id)) {
          (*table.*job)();
        }
      });
}

void LocalTable::schedule_periodic_jobs() {
  schedule_rebuild_and_refresh();
  // A crash may have left segments without an index.
  if (!definition()->indexes.empty()) {
    schedule_disk_merge(1s);
  }
}

Journal::Deadlines LocalTable::next_deadlines() {
  Journal::Deadlines deadlines = journal_.deadlines(journal_.lock());
  // Rows are to be visible after the interval, so indexing starts as much earlier as it takes.
  // A bulk load gains more from large segments.
  if (deadlines.commit && !environment_.pressure.is_bulk_loading()) {
    const std::chrono::nanoseconds interval = definition()->options.commit_interval;
    *deadlines.commit -= std::min(last_commit_time_.load(), interval / 2);
  }
  return deadlines;
}

void LocalTable::schedule_commit_and_flush() {
  const Journal::Deadlines deadlines = next_deadlines();
  if (deadlines.commit) {
    schedule(JobKind::kCommit, *deadlines.commit, &LocalTable::run_commit);
  }
  if (deadlines.flush) {
    schedule(JobKind::kFlush, *deadlines.flush, &LocalTable::run_flush);
  }
}

void LocalTable::schedule_disk_merge(std::chrono::nanoseconds delay) {
  schedule(JobKind::kDiskMerge, environment_.clock.now() + delay, &LocalTable::run_disk_merge);
}

void LocalTable::commit_own_rows() {
  const Clock::Instant began = environment_.clock.now();
  committer_.commit();
  last_commit_time_ = environment_.clock.now() - began;
  schedule_commit_and_flush();
  const SnapshotPtr committed = segments_.open_segments();
  const auto in_ram = std::count_if(committed->segments.begin(), committed->segments.end(),
                                    [](const auto& entry) { return entry.phase == Phase::kRam; });
  if (std::cmp_greater_equal(in_ram, kLeastMergeInputs)) {
    schedule(JobKind::kRamMerge, environment_.clock.now(), &LocalTable::run_ram_merge);
  }
}

void LocalTable::flush_own_rows(const SegmentList::Lock& lock) {
  check_not_dropped();
  flusher_.flush(lock);
  environment_.scheduler.cancel(JobKind::kFlush, id());
  schedule_commit_and_flush();
  schedule_disk_merge(1s);
}

bool LocalTable::puts_off(JobKind kind, void (LocalTable::*job)()) {
  if (running_edits_ == 0) {
    return false;
  }
  schedule(kind, environment_.clock.now() + 20ms, job);
  return true;
}

void LocalTable::run_commit() {
  // A DELETE on a table with no key lets commits go on.
  if (definition()->has_key() && puts_off(JobKind::kCommit, &LocalTable::run_commit)) {
    return;
  }
  // A statement or a flush may have committed the rows that this was scheduled for.
  const std::optional<Clock::Instant> due = next_deadlines().commit;
  if (due && *due > environment_.clock.now()) {
    schedule_commit_and_flush();
  } else {
    commit_own_rows();
  }
}

void LocalTable::run_flush() {
  if (!puts_off(JobKind::kFlush, &LocalTable::run_flush)) {
    flush_own_rows(segments_.lock_for_change());
  }
}

void LocalTable::run_ram_merge() {
  if (!puts_off(JobKind::kRamMerge, &LocalTable::run_ram_merge)) {
    merger_.merge_in_ram();
  }
}

void LocalTable::run_disk_merge() {
  switch (merger_.merge_on_disk()) {
    case Merger::Progress::kMerged:
      schedule_disk_merge(0s);
      break;
    case Merger::Progress::kPutOff:
      schedule_disk_merge(1s);
      break;
    case Merger::Progress::kNothingToDo:
      break;
  }
}

}  // namespace hermod::table
