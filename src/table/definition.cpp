#include "table/definition.h"

#include <absl/time/time.h>

#include <set>

#include "base/error.h"
#include "table/write.h"

namespace hermod::table {
namespace {

constexpr std::size_t kMaxNameBytes = 255;

const char* time_format_of(Partitioning::Unit unit) {
  switch (unit) {
    case Partitioning::Unit::kHour:
      return "%Y-%m-%dT%H";
    case Partitioning::Unit::kDay:
      return "%Y-%m-%d";
    case Partitioning::Unit::kMonth:
      return "%Y-%m";
    case Partitioning::Unit::kYear:
      return "%Y";
    default:
      return "%Y-%m-%dT%H:%M:%E*SZ";
  }
}

void validate_partitioning(const Partitioning& partitioning, const Schema& schema) {
  if (partitioning.unit == Partitioning::Unit::kNone) {
    return;
  }
  const ColumnDef& column = schema.columns().at(partitioning.column);
  if (partitioning.by_time() && column.type != Type::kTimestamp) {
    fail(ErrorCode::kTypeMismatch,
         "partitioning by time needs a TIMESTAMP, and {} is {}. Write PARTITION BY ({}) to "
         "partition by its values",
         column.name, name_of(column.type), column.name);
  }
  if (column.type == Type::kText || column.type == Type::kDouble) {
    fail(ErrorCode::kTypeMismatch,
         "cannot partition by the {} column {}. Choose a VARCHAR or BIGINT with few values",
         name_of(column.type), column.name);
  }
}

void validate_tiering(const Tiering& tiering, const Schema& schema) {
  const ColumnDef& score = schema.columns().at(tiering.score.column);
  if (!is_numeric(score.type) && score.type != Type::kTimestamp) {
    fail(ErrorCode::kTypeMismatch, "TIER BY needs a BIGINT, DOUBLE or TIMESTAMP, and {} is {}",
         score.name, name_of(score.type));
  }
  if (tiering.tiers < 1 || tiering.tiers > kMaxTiers) {
    fail(ErrorCode::kBadRequest, "a table may have from 1 to {} tiers", kMaxTiers);
  }
}

void validate_period(std::string_view option, std::chrono::nanoseconds period) {
  using namespace std::chrono_literals;
  if (period != 0ns && (period < 100ms || period > 366 * 24h)) {
    fail(ErrorCode::kBadRequest, "{} must be from '100ms' to '366d', or '0s' for never", option);
  }
}

void validate_indexes(std::span<const index::CoveringIndex> indexes, const Schema& schema) {
  if (indexes.size() > kMaxIndexes) {
    fail(ErrorCode::kLimitExceeded, "a table may have at most {} indexes", kMaxIndexes);
  }
  std::set<std::string_view> names;
  for (const index::CoveringIndex& index : indexes) {
    if (!names.insert(index.name).second) {
      fail(ErrorCode::kAlreadyExists, "the index {} already exists", index.name);
    }
    for (const ColumnId id : index.columns()) {
      if (const ColumnDef& column = schema.columns().at(id); column.type == Type::kText) {
        fail(ErrorCode::kTypeMismatch,
             "an index cannot hold the TEXT column {}. match() finds its words without one",
             column.name);
      }
    }
  }
}

std::vector<SortColumn> order_within_tier(const Tiering& tiering) {
  if (tiering.cluster_column.value_or(tiering.score.column) == tiering.score.column) {
    return {tiering.score};
  }
  return {{.column = *tiering.cluster_column}, tiering.score};
}

void validate_upkeep(const TableDefinition& definition) {
  const TableOptions& options = definition.options;
  if (options.offload_after && options.offload_after->count() < 0) {
    fail(ErrorCode::kBadRequest, "offload_after cannot be negative");
  }
  if (options.offload_after && definition.name == kRejectsTable) {
    fail(ErrorCode::kBadRequest, "{} belongs to this server, and cannot be offloaded",
         kRejectsTable);
  }
  if (options.retention && options.retention->count() <= 0) {
    fail(ErrorCode::kBadRequest, "retention must be more than 0, or 'never' to keep all rows");
  }
  // A table with no columns is partitioned by its first write.
  if (options.retention && !definition.partitioning.by_time() &&
      !definition.schema->columns().empty()) {
    fail(ErrorCode::kBadRequest,
         "retention drops whole partitions, so it needs PARTITION BY HOUR, DAY, MONTH or YEAR");
  }
}

}  // namespace

void validate(const TableDefinition& definition) {
  if (definition.name.empty() || definition.name.size() > kMaxNameBytes) {
    fail(ErrorCode::kBadRequest, "a table's name must have 1 to {} bytes", kMaxNameBytes);
  }
  if (definition.shards < 1 || definition.shards > kMaxShards) {
    fail(ErrorCode::kBadRequest, "shards must be from 1 to {}, not {}", kMaxShards,
         definition.shards);
  }
  const auto interval = definition.options.commit_interval;
  if (interval < std::chrono::milliseconds(1) || interval > std::chrono::hours(24)) {
    fail(ErrorCode::kBadRequest, "commit_interval must be from '1ms' to '24h'");
  }
  validate_partitioning(definition.partitioning, *definition.schema);
  validate_upkeep(definition);
  if (definition.tiering) {
    validate_tiering(*definition.tiering, *definition.schema);
  }
  validate_period("rebuild_every", definition.options.rebuild_every);
  validate_period("refresh_every", definition.options.refresh_every);
  validate_indexes(definition.indexes, *definition.schema);
  for (const SortColumn& step : definition.order) {
    const ColumnDef& column = definition.schema->columns().at(step.column);
    if (column.type == Type::kText) {
      fail(ErrorCode::kTypeMismatch, "cannot order a table by the TEXT column {}. Make it VARCHAR",
           column.name);
    }
  }
}

TableDefinition with_schema(TableDefinition definition, SchemaPtr schema) {
  if (definition.tiering && definition.order.empty()) {
    definition.order = order_within_tier(*definition.tiering);
  }
  if (schema->time_column) {
    if (definition.schema->columns().empty()) {
      definition.partitioning = {Partitioning::Unit::kDay, *schema->time_column};
    }
    if (definition.order.empty()) {
      definition.order = {{.column = *schema->time_column}};
    }
  }
  definition.schema = std::move(schema);
  return definition;
}

std::string partition_name(const Partitioning& partitioning, const Value& partition) {
  if (partition.is_null()) {
    return partitioning.unit == Partitioning::Unit::kNone ? "" : "NULL";
  }
  switch (partition.type()) {
    case Type::kTimestamp:
      return absl::FormatTime(time_format_of(partitioning.unit),
                              absl::FromUnixNanos(partition.slot()), absl::UTCTimeZone());
    case Type::kBoolean:
      return partition.slot() != 0 ? "true" : "false";
    case Type::kBigint:
      return std::to_string(partition.slot());
    default:
      return partition.as_string();
  }
}

}  // namespace hermod::table
