#include "cluster/registry/view.h"

#include "base/error.h"

namespace hermod::cluster {

const TableEntry& State::require_table(const TableEntry& known) const {
  const auto found = tables.find(known.definition->name);
  if (found == tables.end() || found->second.id != known.id) {
    fail(ErrorCode::kUnknownTable, "the table {} has been dropped", known.definition->name);
  }
  return found->second;
}

TableEntry& State::require_table(const TableEntry& known) {
  return const_cast<TableEntry&>(std::as_const(*this).require_table(known));
}

const TableEntry* View::find_table(std::string_view name) const {
  const auto found = state.tables.find(name);
  return found == state.tables.end() ? nullptr : &found->second;
}

const TableEntry* View::table_of(Generation generation) const {
  const auto found = state.placements.find(generation);
  return found == state.placements.end() ? nullptr : find_table(found->second.table);
}

const TableEntry& View::require_table_of(Generation generation) const {
  const TableEntry* table = table_of(generation);
  if (table == nullptr) {
    fail(ErrorCode::kUnknownTable, "the table has been dropped or replaced meanwhile");
  }
  return *table;
}

const Member* View::owner_of(ShardId shard) const {
  const auto placement = state.placements.find(shard.generation);
  if (placement == state.placements.end() || shard.number >= placement->second.owners.size()) {
    return nullptr;
  }
  const auto member = members.find(placement->second.owners[shard.number]);
  return member == members.end() ? nullptr : &member->second;
}

std::string View::describe(ShardId shard) const {
  const TableEntry* table = table_of(shard.generation);
  return fmt::format("shard {} of {}", shard.number,
                     table != nullptr ? table->definition->name : "a dropped table");
}

std::string View::topic_of(ShardId shard) const {
  return fmt::format("hermod-{}-{}-{}", state.cluster_id, shard.generation, shard.number);
}

std::string View::folder_of(ShardId shard) const {
  return fmt::format("clusters/{}/{}-{}", state.cluster_id, shard.generation, shard.number);
}

}  // namespace hermod::cluster
