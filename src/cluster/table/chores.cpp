#include "cluster/table/chores.h"

#include "base/log.h"
#include "cluster/table/generation.h"

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;

constexpr Timestamp kRetryAfter = 10 * kOneSecond;
/// Queries that began before a DROP or a switch may read the files for so long.
constexpr Timestamp kKeepDiscarded = 2 * kOneMinute;

bool is_due(Timestamp last_run, std::chrono::nanoseconds interval) {
  return current_time() - last_run >= interval.count();
}

}  // namespace

Chores::Chores(const TableServices& services, ClusterStore& store, table::Database& local)
    : services_(services),
      store_(store),
      local_(local),
      jobs_("run scheduled refreshes and rebuilds", 500ms, [this] { run_due_jobs(); }),
      removal_("remove dropped tables and abandoned generations", 500ms, [this] {
        end_abandoned_refreshes(services_);
        remove_discarded(*services_.registry.view());
      }) {}

void Chores::start() {
  jobs_.start();
  removal_.start();
}

void Chores::stop() {
  is_stopping_ = true;
  jobs_.stop();
  removal_.stop();
}

bool Chores::leads(const View& view, const TableEntry& table) const {
  const Member* owner = view.owner_of({table.generation, 0});
  return owner != nullptr && owner->id == services_.registry.self();
}

void Chores::run_due_jobs() {
  const ViewPtr view = services_.registry.view();
  std::erase_if(not_before_, [](const auto& entry) { return entry.second <= current_time(); });
  for (const auto& [name, table] : view->state.tables) {
    if (is_stopping_ || !table.definition->has_periodic_jobs() || !leads(*view, table) ||
        not_before_.contains(table.id)) {
      continue;
    }
    try {
      run_due_job(table);
    } catch (const Error& error) {
      log::error("a scheduled refresh or rebuild of {} failed: {}", name, error.what());
      not_before_[table.id] = current_time() + kRetryAfter;
    }
  }
}

void Chores::run_due_job(const TableEntry& table) {
  const auto check = [this] {
    if (is_stopping_) {
      fail(ErrorCode::kCancelled, "the server is stopping");
    }
  };
  const table::TableDefinition& definition = *table.definition;
  // The first refresh is CREATE TABLE's.
  if (table.building != kNoGeneration || (!definition.query.empty() && table.refreshed == 0)) {
    return;
  }
  if (definition.refreshes_periodically() &&
      is_due(table.refreshed, definition.options.refresh_every)) {
    store_.try_refresh(table, check);
  } else if (definition.rebuilds_periodically() &&
             is_due(table.rebuilt, definition.options.rebuild_every)) {
    if (table::needs_rebuild(*snapshot_of(services_, table.generation))) {
      rebuild(services_, table.generation, table::RebuildScope::kWhatIsNeeded, check);
    }
    services_.registry.change(
        [&](State& state) { state.require_table(table).rebuilt = current_time(); });
  }
}

void Chores::remove_discarded(const View& view) {
  const bool erases = leads(view, *view.find_table(table::kRejectsTable));
  for (const auto& [generation, discarded] : view.state.discarded) {
    const bool is_old = current_time() - discarded.time > kKeepDiscarded;
    for (std::uint32_t number = 0; number < discarded.shards; ++number) {
      services_.log.forget(view.topic_of({generation, number}));
      if (erases && is_old) {
        local_.erase_folder(view.folder_of({generation, number}));
      }
    }
    if (erases && is_old) {
      services_.registry.change(
          [erased = generation](State& state) { state.discarded.erase(erased); });
    }
  }
}

}  // namespace hermod::cluster
