#include "table/remote/upkeep_jobs.h"

#include <algorithm>

#include "base/log.h"
#include "table/local_table.h"
#include "table/remote/dropped_folders.h"

namespace hermod::table {
namespace {

using namespace std::chrono_literals;

/// Between two runs of a job that could not do all, as while a query holds a file.
constexpr std::chrono::nanoseconds kShortestPause = 1s;
/// The wall clock may be set meanwhile.
constexpr std::chrono::nanoseconds kLongestSleep = 6h;
/// After a failure that only an operator can cure.
constexpr std::chrono::nanoseconds kPauseWhenStuck = 10min;
/// No table has this id.
constexpr std::uint64_t kResumerId = 0;

struct Upkeep {
  JobKind kind;
  Due (*due)(const proto::Manifest&);
  void (LocalTable::*work)();
};

constexpr Upkeep kOffload{JobKind::kOffload, offload_due, &LocalTable::offload_what_is_due};
constexpr Upkeep kRetention{JobKind::kRetention, retention_due, &LocalTable::drop_what_has_expired};

void run(Environment& environment, TableId table, const Upkeep& upkeep);

void schedule(Environment& environment, TableId table, const Upkeep& upkeep, Due due,
              std::chrono::nanoseconds least_delay = 0s) {
  if (!due) {
    return;
  }
  const std::int64_t now = environment.clock.timestamp();
  const std::chrono::nanoseconds delay(std::max(*due, now) - now);
  environment.scheduler.schedule(
      upkeep.kind, table, environment.clock.now() + std::clamp(delay, least_delay, kLongestSleep),
      [&environment, table, &upkeep] { run(environment, table, upkeep); });
}

Due due_of(Environment& environment, TableId table, const Upkeep& upkeep) {
  const std::optional<proto::Manifest> manifest = environment.catalog.manifest(table);
  return manifest ? upkeep.due(*manifest) : std::nullopt;
}

/// Returns the least time to the next run. What may pass by itself is left to the scheduler.
std::chrono::nanoseconds attempt(LocalTable& table, const Upkeep& upkeep) {
  try {
    (table.*upkeep.work)();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kForbidden || error.code() == ErrorCode::kBadRequest) {
      log::error("{}", error.what());
      return kPauseWhenStuck;
    }
    if (error.code() != ErrorCode::kCancelled && error.code() != ErrorCode::kUnknownTable) {
      throw;
    }
  }
  return kShortestPause;
}

void run(Environment& environment, TableId table, const Upkeep& upkeep) {
  std::chrono::nanoseconds pause = 0s;
  if (due_of(environment, table, upkeep).value_or(kEndOfTime) <= environment.clock.timestamp()) {
    const LocalTablePtr opened = environment.open_table(table);
    if (opened == nullptr) {
      return;
    }
    pause = attempt(*opened, upkeep);
    // Its own saves have scheduled it again, with no pause.
    environment.scheduler.cancel(upkeep.kind, table);
  }
  schedule(environment, table, upkeep, due_of(environment, table, upkeep), pause);
}

}  // namespace

void schedule_upkeep(Environment& environment, TableId table, const proto::Manifest& manifest) {
  for (const Upkeep* upkeep : {&kOffload, &kRetention}) {
    schedule(environment, table, *upkeep, upkeep->due(manifest));
  }
}

void resume_upkeep(Environment& environment) {
  environment.scheduler.schedule(
      JobKind::kRetention, kResumerId, environment.clock.now(), [&environment] {
        for (const auto& [table, due] : environment.catalog.upkeep_times()) {
          schedule(environment, table, kOffload, due);
          schedule(environment, table, kRetention, due);
        }
      });
  schedule_folder_removal(environment);
}

}  // namespace hermod::table
