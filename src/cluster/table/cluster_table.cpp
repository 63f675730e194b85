#include "cluster/table/cluster_table.h"

#include "cluster/random_id.h"
#include "cluster/shard/methods.h"
#include "cluster/table/editing.h"
#include "cluster/table/generation.h"
#include "cluster/table/writing.h"

namespace hermod::cluster {

using Action = proto::MaintainRequest;

TableEntry ClusterTable::entry() const {
  return services_.registry.view()->state.require_table(found_as_);
}

table::SnapshotPtr ClusterTable::snapshot() {
  return snapshot_of(services_, entry().generation);
}

table::WriteResult ClusterTable::write(table::Write write) {
  return write_to_logs(services_, entry(), std::move(write), random_id());
}

std::vector<table::SourcePosition> ClusterTable::positions(std::uint64_t source) {
  std::mutex mutex;
  std::vector<table::SourcePosition> positions;
  services_.router.for_all_owners(entry().generation, [&](const Member& owner,
                                                          const proto::Shards& shards) {
    proto::PositionsRequest request;
    *request.mutable_shards() = shards;
    request.set_source(source);
    const proto::PositionsReply reply = services_.peers.call(owner, methods::kPositions, request);
    const std::lock_guard lock(mutex);
    for (const proto::SourcePosition& position : reply.positions()) {
      positions.push_back(table::from_proto(position));
    }
  });
  std::ranges::sort(positions, {}, &table::SourcePosition::partition);
  return positions;
}

/// After the table's own shards, which relay the rejects as they apply their logs.
void ClusterTable::commit_rejects() {
  maintain(services_, services_.registry.view()->find_table(table::kRejectsTable)->generation,
           Action::COMMIT);
}

void ClusterTable::commit() {
  maintain(services_, entry().generation, Action::COMMIT);
  commit_rejects();
}

void ClusterTable::flush() {
  maintain(services_, entry().generation, Action::FLUSH);
  commit_rejects();
}

void ClusterTable::optimize() {
  maintain(services_, entry().generation, Action::OPTIMIZE);
}

void ClusterTable::offload() {
  maintain(services_, entry().generation, Action::OFFLOAD);
}

void ClusterTable::alter(const std::function<void(table::TableDefinition&)>& change) {
  services_.registry.change([&](State& state) {
    table::DefinitionPtr& stored = state.require_table(found_as_).definition;
    const auto changed = std::make_shared<table::TableDefinition>(*stored);
    change(*changed);
    table::validate(*changed);
    stored = changed;
  });
}

/// The shards would soon do so by themselves.
void ClusterTable::follow_catalog(const CheckRunning& check) {
  maintain(services_, entry().generation, Action::FOLLOW_CATALOG, check);
}

void ClusterTable::add_column(ColumnDef column) {
  alter([&](table::TableDefinition& definition) {
    if (definition.schema->find(column.name)) {
      fail(ErrorCode::kAlreadyExists, "the table {} already has a column {}", name(), column.name);
    }
    const auto schema = std::make_shared<Schema>(*definition.schema);
    schema->add(column);
    definition.schema = schema;
  });
}

void ClusterTable::change_options(const OptionsChooser& choose) {
  alter([&](table::TableDefinition& definition) { definition.options = choose(definition); });
  follow_catalog(kNeverGiveUp);
}

void ClusterTable::update(const WriteMaker& make) {
  update_rows(services_, entry(), make);
}

std::uint64_t ClusterTable::delete_rows(const RowChooser& choose) {
  return cluster::delete_rows(services_, entry(), choose);
}

void ClusterTable::rebuild(const CheckRunning& check) {
  if (!definition()->tiering) {
    fail(ErrorCode::kBadRequest, "REBUILD needs a table with TIER BY, and {} has none", name());
  }
  cluster::rebuild(services_, entry().generation, table::RebuildScope::kWhole, check);
  services_.registry.change(
      [&](State& state) { state.require_table(found_as_).rebuilt = current_time(); });
}

void ClusterTable::require_query(std::string_view verb) const {
  if (definition()->query.empty()) {
    fail(ErrorCode::kBadRequest, "{} needs a table made by CREATE TABLE AS SELECT, and {} is not",
         verb, name());
  }
}

void ClusterTable::refresh(const table::QueryRunner& run, const CheckRunning& check) {
  require_query("REFRESH");
  cluster::refresh(services_, entry(), run, check);
}

void ClusterTable::roll_back() {
  require_query("ROLLBACK");
  services_.registry.change([&](State& state) {
    TableEntry& stored = state.require_table(found_as_);
    if (stored.previous == kNoGeneration) {
      fail(ErrorCode::kBadRequest,
           "the table {} has no generation to go back to: each REFRESH keeps one, and ROLLBACK "
           "uses it up",
           name());
    }
    stored.generation = std::exchange(stored.previous, kNoGeneration);
    stored.refreshed = current_time();
  });
}

void ClusterTable::create_index(const index::CoveringIndex& index, const CheckRunning& check) {
  alter([&](table::TableDefinition& definition) { definition.indexes.push_back(index); });
  try {
    follow_catalog(check);
    maintain(services_, entry().generation, Action::FLUSH, check);
  } catch (const Error&) {
    drop_index(index.name);
    throw;
  }
}

void ClusterTable::drop_index(std::string_view name) {
  alter([&](table::TableDefinition& definition) {
    std::erase_if(definition.indexes, [&](const auto& index) { return index.name == name; });
  });
}

void ClusterTable::listen(std::weak_ptr<const CommitListener> /*listener*/) {
  fail(ErrorCode::kBadRequest,
       "a cluster has no live tail; ask for the newest rows with SELECT instead");
}

}  // namespace hermod::cluster
