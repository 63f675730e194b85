// A table's rebuilds, refreshes and covering indexes, and when the first two run.

#include "base/log.h"
#include "table/arrange/generations.h"
#include "table/arrange/rebuild.h"
#include "table/local_table.h"

namespace hermod::table {
namespace {

using namespace std::chrono_literals;

/// A periodic job that failed is tried again after its interval, or this if it is shorter.
constexpr std::chrono::nanoseconds kLongestRetryDelay = 10min;

/// Periodic jobs leave half of the cores to ingestion and queries.
Workers background_workers(ThreadPool& threads) {
  return Workers(threads).at_most(threads.cores() / 2);
}

/// Runs a periodic job, which has noted any failure in `_jobs`. Returns when to run it next.
std::chrono::nanoseconds attempt(std::string_view kind, const std::string& table,
                                 std::chrono::nanoseconds interval,
                                 const std::function<void()>& job) {
  try {
    job();
    return interval;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCancelled) {
      log::error("the {} of {} failed: {}", kind, table, error.what());
    }
    return std::min(interval, kLongestRetryDelay);
  }
}

auto planner_of(RebuildScope scope) {
  return [scope](const Snapshot& snapshot) { return plan_rebuild(snapshot, scope); };
}

void require_query(const TableDefinition& definition, std::string_view verb) {
  if (definition.query.empty()) {
    fail(ErrorCode::kBadRequest, "{} needs a table made by CREATE TABLE AS SELECT, and {} is not",
         verb, definition.name);
  }
}

}  // namespace

void LocalTable::arrange(std::string_view kind, const Workers& workers, const CheckRunning& check,
                         const std::function<void(const ArrangeJob&)>& work) {
  const CheckRunning check_all = [&] {
    check();
    check_running();
  };
  environment_.job_log.record_stages(kind, name_, [&](JobProgress& progress) {
    work({workers, environment_.memory.jobs.limit(), check_all, progress});
  });
}

void LocalTable::rebuild(const CheckRunning& check) {
  if (!definition()->tiering) {
    fail(ErrorCode::kBadRequest, "REBUILD needs a table with TIER BY, and {} has none", name_);
  }
  rebuild(planner_of(RebuildScope::kWhole), Workers(environment_.threads), check);
}

void LocalTable::rebuild(const GivenTiers& tiers, const CheckRunning& check) {
  const auto plan = [&](const Snapshot& snapshot) {
    std::vector<SegmentEntry> inputs = snapshot.segments;
    std::erase_if(inputs, [&](const SegmentEntry& entry) {
      return entry.phase == Phase::kRam || (tiers.keeps_tiered_rows && entry.tier);
    });
    return RebuildPlan{tiers.boundaries, std::move(inputs)};
  };
  rebuild(plan, Workers(environment_.threads), check);
}

void LocalTable::rebuild(const std::function<RebuildPlan(const Snapshot&)>& plan,
                         const Workers& workers, const CheckRunning& check) {
  const Merger::Lock merging = merger_.hold_merges();
  flush_own_rows(segments_.lock_for_change());
  arrange("rebuild", workers, check, [&](const ArrangeJob& job) {
    job.progress.begin("sample");
    RebuildPlan planned = plan(*segments_.snapshot());
    rebuild_tiers(environment_, segments_, std::move(planned), job);
  });
  schedule_disk_merge(1s);
}

void LocalTable::refresh(const QueryRunner& run, const CheckRunning& check) {
  require_query(*definition(), "REFRESH");
  refresh(run, Workers(environment_.threads), check);
}

void LocalTable::refresh(const QueryRunner& run, const Workers& workers,
                         const CheckRunning& check) {
  const std::lock_guard refreshing(refresh_mutex_);
  arrange("refresh", workers, check, [&](const ArrangeJob& job) {
    NewGeneration generation(environment_, *definition(), run, job);
    const Merger::Lock merging = merger_.hold_merges();
    const std::vector<SegmentEntry> fresh = generation.build(segments_);
    job.check_running();
    const SegmentList::Lock changing = segments_.lock_for_change();
    flush_own_rows(changing);
    switch_generation(segments_, changing, fresh, environment_.clock.timestamp());
  });
}

void LocalTable::roll_back() {
  require_query(*definition(), "ROLLBACK");
  const Merger::Lock merging = merger_.hold_merges();
  const SegmentList::Lock changing = segments_.lock_for_change();
  flush_own_rows(changing);
  restore_generation(segments_, changing, environment_.clock.timestamp());
}

void LocalTable::create_index(const index::CoveringIndex& index, const CheckRunning& check) {
  const Merger::Lock merging = merger_.hold_merges();
  alter([&](TableDefinition& definition) { definition.indexes.push_back(index); });
  try {
    flush_own_rows(segments_.lock_for_change());
    arrange("index", Workers(environment_.threads), check,
            [&](const ArrangeJob& job) { merger_.complete_indexes(merging, job); });
  } catch (const Error&) {
    drop_index(index.name);
    throw;
  }
}

void LocalTable::drop_index(std::string_view name) {
  alter([&](TableDefinition& definition) {
    std::erase_if(definition.indexes, [&](const auto& index) { return index.name == name; });
  });
}

std::chrono::nanoseconds LocalTable::time_until(std::int64_t last_run,
                                                std::chrono::nanoseconds interval) const {
  const std::chrono::nanoseconds since(environment_.clock.timestamp() - last_run);
  return interval - std::clamp(since, 0ns, interval);
}

void LocalTable::schedule_rebuild_and_refresh() {
  const DefinitionPtr table = definition();
  if (!table->rebuilds_periodically() && !table->refreshes_periodically()) {
    return;
  }
  const proto::History history = segments_.history(segments_.lock_for_change());
  if (table->rebuilds_periodically()) {
    const std::chrono::nanoseconds interval = table->options.rebuild_every;
    schedule_even_if_closed(
        JobKind::kRebuild,
        history.has_rebuilt() ? time_until(history.rebuilt(), interval) : interval,
        &LocalTable::run_rebuild);
  }
  if (table->refreshes_periodically()) {
    const std::chrono::nanoseconds interval = table->options.refresh_every;
    schedule_even_if_closed(
        JobKind::kRefresh,
        history.has_refreshed() ? time_until(history.refreshed(), interval) : interval,
        &LocalTable::run_refresh);
  }
}

void LocalTable::run_rebuild() {
  const DefinitionPtr table = definition();
  if (!table->rebuilds_periodically()) {
    return;
  }
  const std::chrono::nanoseconds interval = table->options.rebuild_every;
  const std::int64_t rebuilt = segments_.history(segments_.lock_for_change()).rebuilt();
  std::chrono::nanoseconds delay = time_until(rebuilt, interval);
  if (delay == 0ns) {
    delay = attempt("rebuild", name_, interval, [&] {
      if (needs_rebuild(*segments_.snapshot())) {
        rebuild(planner_of(RebuildScope::kWhatIsNeeded), background_workers(environment_.threads),
                [] {});
      }
    });
  }
  schedule_even_if_closed(JobKind::kRebuild, delay, &LocalTable::run_rebuild);
}

void LocalTable::run_refresh() {
  const DefinitionPtr table = definition();
  if (!table->refreshes_periodically()) {
    return;
  }
  const std::chrono::nanoseconds interval = table->options.refresh_every;
  const std::int64_t refreshed = segments_.history(segments_.lock_for_change()).refreshed();
  std::chrono::nanoseconds delay = time_until(refreshed, interval);
  const std::shared_lock using_runner(environment_.query_runner_mutex);
  if (environment_.query_runner == nullptr) {
    // The server is still starting.
    delay = 1s;
  } else if (delay == 0ns) {
    delay = attempt("refresh", name_, interval, [&] {
      refresh(environment_.query_runner, background_workers(environment_.threads), [] {});
    });
  }
  schedule_even_if_closed(JobKind::kRefresh, delay, &LocalTable::run_refresh);
}

}  // namespace hermod::table
