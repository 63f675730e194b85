#include "cluster/table/cluster_store.h"

#include "cluster/table/attaching.h"
#include "cluster/table/generation.h"
#include "table/journal/rejects.h"

namespace hermod::cluster {

using table::ObjectKind;
using table::StoredObject;

void ClusterStore::found() {
  create_table(table::rejects_definition(), table::IfExists::kKeep);
}

table::TablePtr ClusterStore::table_in(const View& view, std::string_view name) {
  const TableEntry* entry = view.find_table(name);
  if (entry == nullptr) {
    return nullptr;
  }
  const std::lock_guard lock(tables_mutex_);
  std::erase_if(tables_, [](const auto& known) { return known.second.expired(); });
  std::shared_ptr<ClusterTable> found = tables_[entry->id].lock();
  if (found == nullptr) {
    found = std::make_shared<ClusterTable>(services_, *entry);
    tables_[entry->id] = found;
  }
  return found;
}

table::TablePtr ClusterStore::create_table(table::TableDefinition definition,
                                           table::IfExists if_exists) {
  // With its own schema as the one before, no partitioning is implied.
  const auto stored =
      std::make_shared<table::TableDefinition>(with_schema(definition, definition.schema));
  validate(*stored);
  const std::string& name = stored->name;
  const ViewPtr view = services_.registry.change([&](State& state) {
    if (state.objects.contains({ObjectKind::kView, name})) {
      fail(ErrorCode::kAlreadyExists, "{} is the name of a view", name);
    }
    if (!state.tables.contains(name)) {
      const std::uint64_t id = state.next_id++;
      state.tables[name] = {
          .id = id, .definition = stored, .generation = id, .rebuilt = current_time()};
    } else if (if_exists == table::IfExists::kFail) {
      fail(ErrorCode::kAlreadyExists, "the table {} already exists", name);
    }
  });
  table::TablePtr created = table_in(*view, name);
  if (created == nullptr) {
    fail(ErrorCode::kUnknownTable, "the table {} has been dropped", name);
  }
  return created;
}

table::TablePtr ClusterStore::find_table(std::string_view name) {
  return table_in(*services_.registry.fresh_view(), name);
}

bool ClusterStore::drop_table(std::string_view name) {
  if (name == table::kRejectsTable) {
    fail(ErrorCode::kBadRequest, "{0} cannot be dropped. DELETE FROM {0} empties it", name);
  }
  bool existed = false;
  services_.registry.change(
      [&](State& state) { existed = state.tables.erase(std::string(name)) > 0; });
  return existed;
}

std::vector<std::string> ClusterStore::table_names() {
  const ViewPtr view = services_.registry.fresh_view();
  std::vector<std::string> names;
  for (const auto& [name, entry] : view->state.tables) {
    names.push_back(name);
  }
  return names;
}

void ClusterStore::offload(std::string_view table_name) {
  std::static_pointer_cast<ClusterTable>(table(table_name))->offload();
}

void ClusterStore::attach(std::string_view table_name, std::string_view build_name,
                          const CheckRunning& check) {
  const TableEntry entry = std::static_pointer_cast<ClusterTable>(table(table_name))->entry();
  attach_build(services_, entry, local_.find_build(build_name, *entry.definition), check);
}

StoredObject ClusterStore::create_object(ObjectKind kind, std::string_view name,
                                         std::string_view text) {
  StoredObject object{.name = std::string(name), .text = std::string(text)};
  services_.registry.change([&](State& state) {
    if (kind == ObjectKind::kView && state.tables.contains(name)) {
      fail(ErrorCode::kAlreadyExists, "{} is the name of a table", name);
    }
    object.id = state.next_id++;
    if (!state.objects.try_emplace({kind, object.name}, object).second) {
      fail(ErrorCode::kAlreadyExists, "the {} {} already exists", name_of(kind), name);
    }
  });
  return object;
}

void ClusterStore::replace_object(ObjectKind kind, std::string_view name, std::string_view text) {
  services_.registry.change([&](State& state) {
    const auto found = state.objects.find({kind, std::string(name)});
    if (found == state.objects.end()) {
      fail(ErrorCode::kNotFound, "there is no {} {}", name_of(kind), name);
    }
    found->second.text = text;
  });
}

bool ClusterStore::drop_object(ObjectKind kind, std::string_view name) {
  bool existed = false;
  services_.registry.change([&](State& state) {
    existed = state.objects.erase({kind, std::string(name)}) > 0;
  });
  return existed;
}

std::optional<StoredObject> ClusterStore::find_object(ObjectKind kind, std::string_view name) {
  const ViewPtr view = services_.registry.fresh_view();
  const auto found = view->state.objects.find({kind, std::string(name)});
  return found == view->state.objects.end() ? std::nullopt : std::optional(found->second);
}

std::vector<StoredObject> ClusterStore::objects(ObjectKind kind) {
  const ViewPtr view = services_.registry.fresh_view();
  std::vector<StoredObject> listed;
  for (const auto& [key, object] : view->state.objects) {
    if (key.first == kind) {
      listed.push_back(object);
    }
  }
  return listed;
}

void ClusterStore::backup(std::string_view /*name*/) {
  fail(ErrorCode::kBadRequest,
       "BACKUP copies a data directory, and a cluster keeps nothing in one; back up its storage "
       "and ZooKeeper instead");
}

void ClusterStore::set_query_runner(table::QueryRunner runner) {
  const std::lock_guard lock(runner_mutex_);
  runner_ = std::move(runner);
}

bool ClusterStore::try_refresh(const TableEntry& table, const CheckRunning& check) {
  const std::shared_lock using_runner(runner_mutex_);
  if (runner_ != nullptr) {
    refresh(services_, table, runner_, check);
  }
  return runner_ != nullptr;
}

std::vector<table::JobStatus> ClusterStore::jobs() const {
  std::vector<table::JobStatus> listed = local_.jobs();
  for (table::JobStatus& job : listed) {
    job.table_name = job.table_name.substr(0, job.table_name.rfind('/'));
  }
  return listed;
}

}  // namespace hermod::cluster
