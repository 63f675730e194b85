#include "table/catalog/records.h"

#include "table/ids.h"

namespace hermod::table {
namespace {

SchemaPtr schema_of(const proto::TableDefinition& stored) {
  auto schema = std::make_shared<Schema>();
  for (const proto::TableDefinition::Column& column : stored.columns()) {
    schema->add({.name = column.name(),
                 .type = static_cast<Type>(column.type()),
                 .declared = column.declared(),
                 .not_null = column.not_null(),
                 .exceeds_double = column.exceeds_double()});
  }
  if (stored.has_time_column()) {
    schema->time_column = stored.time_column();
  }
  schema->primary_key.assign(stored.primary_key().begin(), stored.primary_key().end());
  return schema;
}

using StoredOrder = google::protobuf::RepeatedPtrField<proto::TableDefinition::SortColumn>;

void store(SortColumn step, proto::TableDefinition::SortColumn& stored) {
  stored.set_column(step.column);
  stored.set_descending(step.descending);
}

void store(std::span<const SortColumn> order, StoredOrder& stored) {
  for (const SortColumn step : order) {
    store(step, *stored.Add());
  }
}

std::vector<SortColumn> order_of(const StoredOrder& stored) {
  std::vector<SortColumn> order;
  for (const proto::TableDefinition::SortColumn& step : stored) {
    order.push_back({step.column(), step.descending()});
  }
  return order;
}

/// The order, tiers, indexes and query, with the options that go with them.
void store_arrangement(const TableDefinition& definition, proto::TableDefinition& stored) {
  store(definition.order, *stored.mutable_order());
  if (const std::optional<Tiering>& tiering = definition.tiering) {
    store(tiering->score, *stored.mutable_tiering()->mutable_score());
    stored.mutable_tiering()->set_tiers(tiering->tiers);
    if (tiering->cluster_column) {
      stored.mutable_tiering()->set_cluster_column(*tiering->cluster_column);
    }
  }
  for (const index::CoveringIndex& index : definition.indexes) {
    proto::TableDefinition::Index& added = *stored.add_indexes();
    added.set_name(index.name);
    store(index.keys, *added.mutable_keys());
    added.mutable_included()->Assign(index.included.begin(), index.included.end());
  }
  stored.set_query(definition.query);
  stored.set_sampler(static_cast<std::uint32_t>(definition.options.sampler));
  stored.set_rebuild_every_nanoseconds(definition.options.rebuild_every.count());
  stored.set_refresh_every_nanoseconds(definition.options.refresh_every.count());
}

void load_arrangement(const proto::TableDefinition& stored, TableDefinition& definition) {
  definition.order = order_of(stored.order());
  if (stored.has_tiering()) {
    const proto::TableDefinition::Tiering& tiering = stored.tiering();
    definition.tiering = {{tiering.score().column(), tiering.score().descending()},
                          tiering.tiers()};
    if (tiering.has_cluster_column()) {
      definition.tiering->cluster_column = tiering.cluster_column();
    }
  }
  for (const proto::TableDefinition::Index& index : stored.indexes()) {
    definition.indexes.push_back(
        {index.name(), order_of(index.keys()), {index.included().begin(), index.included().end()}});
  }
  definition.query = stored.query();
  definition.options.sampler = static_cast<sort::Sampler>(stored.sampler());
  definition.options.rebuild_every = std::chrono::nanoseconds(stored.rebuild_every_nanoseconds());
  definition.options.refresh_every = std::chrono::nanoseconds(stored.refresh_every_nanoseconds());
}

}  // namespace

proto::TableDefinition to_proto(const TableDefinition& definition) {
  const Schema& schema = *definition.schema;
  proto::TableDefinition stored;
  stored.set_name(definition.name);
  for (const ColumnDef& column : schema.columns()) {
    proto::TableDefinition::Column& added = *stored.add_columns();
    added.set_name(column.name);
    added.set_type(static_cast<std::uint32_t>(column.type));
    added.set_declared(column.declared);
    added.set_not_null(column.not_null);
    added.set_exceeds_double(column.exceeds_double);
  }
  if (schema.time_column) {
    stored.set_time_column(*schema.time_column);
  }
  stored.mutable_primary_key()->Assign(schema.primary_key.begin(), schema.primary_key.end());
  stored.set_partition_unit(static_cast<std::uint32_t>(definition.partitioning.unit));
  stored.set_partition_column(definition.partitioning.column);
  store_arrangement(definition, stored);
  stored.set_shards(definition.shards);
  stored.set_commit_interval_nanoseconds(definition.options.commit_interval.count());
  if (definition.options.offload_after) {
    stored.set_offload_after_nanoseconds(definition.options.offload_after->count());
  }
  if (definition.options.retention) {
    stored.set_retention_nanoseconds(definition.options.retention->count());
  }
  return stored;
}

DefinitionPtr from_proto(const proto::TableDefinition& stored) {
  auto definition = std::make_shared<TableDefinition>();
  definition->name = stored.name();
  definition->schema = schema_of(stored);
  definition->partitioning = {static_cast<Partitioning::Unit>(stored.partition_unit()),
                              stored.partition_column()};
  load_arrangement(stored, *definition);
  definition->shards = stored.shards();
  definition->options.commit_interval =
      std::chrono::nanoseconds(stored.commit_interval_nanoseconds());
  if (stored.has_offload_after_nanoseconds()) {
    definition->options.offload_after.emplace(stored.offload_after_nanoseconds());
  }
  if (stored.has_retention_nanoseconds()) {
    definition->options.retention.emplace(stored.retention_nanoseconds());
  }
  return definition;
}

proto::Manifest empty_manifest(const TableDefinition& definition) {
  proto::Manifest manifest;
  *manifest.mutable_definition() = to_proto(definition);
  manifest.set_next_file_id(1);
  manifest.set_next_row_id(kNoRow + 1);
  return manifest;
}

proto::SourcePosition to_proto(const SourcePosition& position) {
  proto::SourcePosition stored;
  stored.set_source(position.source);
  stored.set_partition(position.partition);
  stored.set_next_offset(position.next_offset);
  stored.set_fingerprint(position.fingerprint);
  return stored;
}

SourcePosition from_proto(const proto::SourcePosition& stored) {
  return {stored.source(), stored.partition(), stored.next_offset(), stored.fingerprint()};
}

proto::StoredSegment to_proto(const SegmentEntry& entry) {
  proto::StoredSegment stored;
  stored.set_id(entry.id);
  for (const index::TextFileId id : entry.segment->text_file_ids()) {
    stored.add_text_files(id);
  }
  stored.set_shard(entry.shard);
  const Value& partition = entry.partition;
  stored.set_partition_type(static_cast<std::uint32_t>(partition.type()));
  if (!partition.is_null() && is_string(partition.type())) {
    stored.set_partition_string(partition.as_string());
  } else if (!partition.is_null()) {
    stored.set_partition_slot(partition.slot());
  }
  if (entry.tier) {
    stored.set_tier(*entry.tier);
  }
  stored.set_bytes(entry.bytes);
  if (entry.made_at) {
    stored.set_made_at(*entry.made_at);
  }
  if (!entry.deleted->empty()) {
    stored.set_deleted(entry.deleted->serialize());
  }
  return stored;
}

Value partition_of(const proto::StoredSegment& stored) {
  const auto type = static_cast<Type>(stored.partition_type());
  if (stored.has_partition_string()) {
    return Value::string(stored.partition_string(), type);
  }
  return stored.has_partition_slot() ? Value::of_slot(type, stored.partition_slot())
                                     : Value::null(type);
}

SegmentEntry from_proto(const proto::StoredSegment& stored) {
  return {.id = stored.id(),
          .deleted = std::make_shared<index::RowSet>(
              stored.deleted().empty() ? index::RowSet() : index::RowSet::parse(stored.deleted())),
          .shard = stored.shard(),
          .partition = partition_of(stored),
          .phase = Phase::kDisk,
          .tier = stored.has_tier() ? std::optional(stored.tier()) : std::nullopt,
          .bytes = stored.bytes(),
          .made_at = stored.has_made_at() ? std::optional(stored.made_at()) : std::nullopt};
}

}  // namespace hermod::table
