#include "table/database.h"

#include "metrics/metrics.h"
#include "table/backup.h"
#include "table/catalog/stored_objects.h"
#include "table/offline/parts.h"
#include "table/offline/staging.h"
#include "table/recovery.h"
#include "table/remote/adoption.h"
#include "table/remote/dropped_folders.h"
#include "table/remote/table_folder.h"
#include "table/remote/upkeep_jobs.h"

namespace hermod::table {

struct Database::State {
  explicit State(const DatabaseOptions& options)
      : environment(options),
        tables(environment, options.max_open_tables),
        dropped(environment, tables),
        objects(environment.catalog) {}

  ~State() { stop_jobs(); }

  void stop_jobs() {
    environment.stopping = true;
    environment.scheduler.stop();
  }

  Environment environment;
  OpenTables tables;
  DroppedTables dropped;
  StoredObjects objects;
  /// Held to give or take away a name.
  std::mutex names_mutex;
  metrics::Sampler sampler{[this](metrics::Levels& levels) {
    for (const LocalTablePtr& table : tables.all_open()) {
      table->report(levels);
    }
    levels.add_memory_bytes("footers", environment.footers.used());
    if (environment.remote != nullptr) {
      const storage::BlockCache::Counts blocks = environment.remote->disk_cache_counts();
      levels.add_cache_requests("disk", blocks.hits, blocks.misses);
    }
  }};
};

Database::Database(const DatabaseOptions& options) : state_(std::make_unique<State>(options)) {
  recover(state_->environment, state_->tables, state_->dropped);
  if (options.remote.store != nullptr && !options.remote.holds_shards &&
      state_->environment.catalog.is_new()) {
    adopt_tables(state_->environment);
    state_->objects.load();
  }
  resume_upkeep(state_->environment);
  // Opening a table schedules its periodic jobs.
  for (const TableId id : state_->environment.catalog.tables_with_periodic_jobs()) {
    state_->tables.find(id);
  }
  if (options.jobs == JobMode::kBackground) {
    state_->environment.scheduler.start();
  }
}

Database::~Database() = default;

void Database::close() {
  state_->stop_jobs();
  std::optional<Error> first_failure;
  for (const LocalTablePtr& table : state_->tables.all_open()) {
    try {
      table->flush();
    } catch (const Error& error) {
      first_failure = first_failure.value_or(error);
    }
  }
  if (first_failure) {
    throw Error(*first_failure);
  }
  state_->dropped.clean_up();
  state_->environment.binlog.trim();
  state_->environment.catalog.store().flush();
}

TablePtr Database::create_table(TableDefinition definition, IfExists if_exists) {
  // With its own schema as the one before, no partitioning is implied.
  definition = with_schema(definition, definition.schema);
  validate(definition);
  const std::lock_guard lock(state_->names_mutex);
  if (TablePtr existing = find_table(definition.name)) {
    if (if_exists == IfExists::kKeep) {
      return existing;
    }
    fail(ErrorCode::kAlreadyExists, "the table {} already exists", definition.name);
  }
  if (find_object(ObjectKind::kView, definition.name)) {
    fail(ErrorCode::kAlreadyExists, "{} is the name of a view", definition.name);
  }
  state_->dropped.make_durable();
  return state_->tables.find(state_->environment.catalog.add_table(definition));
}

TablePtr Database::find_table(std::string_view name) {
  return state_->tables.find(name);
}

bool Database::drop_table(std::string_view name) {
  if (name == kRejectsTable) {
    fail(ErrorCode::kBadRequest, "{0} cannot be dropped. DELETE FROM {0} empties it", name);
  }
  std::unique_lock lock(state_->names_mutex);
  const LocalTablePtr found = state_->tables.find(name);
  if (found == nullptr) {
    state_->dropped.make_durable();
    return false;
  }
  state_->dropped.drop(found->id());
  lock.unlock();
  try_to_publish_drops(state_->environment);
  return true;
}

std::vector<std::string> Database::table_names() {
  return state_->tables.names();
}

void Database::offload(std::string_view table_name) {
  std::static_pointer_cast<LocalTable>(table(table_name))->offload();
}

void Database::attach(std::string_view table_name, std::string_view build_name,
                      const CheckRunning& check) {
  const auto target = std::static_pointer_cast<LocalTable>(table(table_name));
  target->attach(find_build(build_name, *target->definition()), check);
}

proto::Build Database::find_build(std::string_view name, const TableDefinition& table) {
  Remote* remote = state_->environment.remote.get();
  if (remote == nullptr) {
    fail(ErrorCode::kBadRequest, "ATTACH finds a build under --storage, and the server has none");
  }
  return table::find_build(remote->store(), remote->workers(), name, table);
}

bool Database::has_attached(std::string_view table_name, const proto::Build& build) {
  return std::static_pointer_cast<LocalTable>(table(table_name))->has_attached(build);
}

std::shared_ptr<const StagedBuild> Database::stage(std::string_view table_name,
                                                   const proto::Build& build,
                                                   const CheckRunning& check) {
  return std::make_shared<StagedBuild>(
      std::static_pointer_cast<LocalTable>(table(table_name))->stage(build, check));
}

void Database::attach(std::string_view table_name, const StagedBuild& build,
                      const CheckRunning& check) {
  std::static_pointer_cast<LocalTable>(table(table_name))->attach(build, check);
}

TablePtr Database::take_over(const TableDefinition& definition, const std::string& folder,
                             std::uint64_t epoch) {
  return state_->tables.find(adopt_shard(state_->environment, definition, folder, epoch));
}

void Database::publish(std::string_view table_name) {
  std::static_pointer_cast<LocalTable>(table(table_name))->publish();
}

void Database::rebuild(std::string_view table_name, const GivenTiers& tiers,
                       const CheckRunning& check) {
  std::static_pointer_cast<LocalTable>(table(table_name))->rebuild(tiers, check);
}

void Database::erase_folder(const std::string& folder) {
  TableFolder(*state_->environment.remote, folder).erase();
}

StoredObject Database::create_object(ObjectKind kind, std::string_view name,
                                     std::string_view text) {
  const std::lock_guard lock(state_->names_mutex);
  if (find_object(kind, name)) {
    fail(ErrorCode::kAlreadyExists, "the {} {} already exists", name_of(kind), name);
  }
  if (kind == ObjectKind::kView && find_table(name) != nullptr) {
    fail(ErrorCode::kAlreadyExists, "{} is the name of a table", name);
  }
  state_->dropped.make_durable();
  return state_->objects.save(kind, {.name = std::string(name), .text = std::string(text)});
}

void Database::replace_object(ObjectKind kind, std::string_view name, std::string_view text) {
  const std::lock_guard lock(state_->names_mutex);
  std::optional<StoredObject> object = find_object(kind, name);
  if (!object) {
    fail(ErrorCode::kNotFound, "there is no {} {}", name_of(kind), name);
  }
  object->text = text;
  state_->objects.save(kind, std::move(*object));
}

bool Database::drop_object(ObjectKind kind, std::string_view name) {
  const std::lock_guard lock(state_->names_mutex);
  if (!find_object(kind, name)) {
    return false;
  }
  state_->objects.remove(kind, name);
  return true;
}

std::optional<StoredObject> Database::find_object(ObjectKind kind, std::string_view name) {
  return state_->objects.find(kind, name);
}

std::vector<StoredObject> Database::objects(ObjectKind kind) {
  return state_->objects.list(kind);
}

Reservation Database::reserve_for_ingest(std::size_t bytes) {
  Environment& environment = state_->environment;
  MemoryBudget& budget = environment.memory.ingest;
  Reservation room(budget);
  environment.pressure.wait_until([&] {
    if (room.try_resize(std::min(bytes, budget.limit() / 2))) {
      return true;
    }
    // Requests in flight free their own memory, but only a flush frees this.
    if (environment.pressure.unflushed().used() > budget.limit() / 4) {
      environment.pressure.hasten_flushes();
    }
    return false;
  });
  return room;
}

void Database::backup(std::string_view name) {
  make_backup(state_->environment, state_->dropped, name);
}

void Database::set_query_runner(QueryRunner runner) {
  const std::lock_guard lock(state_->environment.query_runner_mutex);
  state_->environment.query_runner = std::move(runner);
}

std::vector<JobStatus> Database::jobs() const {
  return state_->environment.job_log.list();
}

bool Database::run_due_job() {
  return state_->environment.scheduler.run_due_job();
}

storage::ScratchDirectory& Database::scratch() {
  return state_->environment.scratch;
}

storage::BlockCache& Database::cache() {
  return state_->environment.cache;
}

MemoryPlan& Database::memory() {
  return state_->environment.memory;
}

ThreadPool& Database::threads() {
  return state_->environment.threads;
}

const Clock& Database::clock() const {
  return state_->environment.clock;
}

}  // namespace hermod::table
