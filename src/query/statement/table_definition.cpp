#include "query/statement/table_definition.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "base/time_unit.h"
#include "ingest/limits.h"
#include "query/statement/definition_words.h"
#include "sql/names.h"

namespace hermod::query {
namespace {

std::chrono::nanoseconds duration_of(const sql::Option& option) {
  const std::optional<std::int64_t> length = parse_duration(option.value);
  if (!length) {
    fail_at(option.value_position, ErrorCode::kInvalidValue,
            "{} must be a length of time such as '200ms', '1h' or '30d', not {}", option.name.text,
            quoted_excerpt(option.value));
  }
  return std::chrono::nanoseconds(*length);
}

std::optional<std::chrono::nanoseconds> duration_or_never(const sql::Option& option) {
  return absl::AsciiStrToLower(option.value) == "never" ? std::nullopt
                                                        : std::optional(duration_of(option));
}

std::uint32_t shard_count_of(const sql::Option& option) {
  const std::optional<std::int64_t> count = parse_bigint(option.value);
  if (!count || *count < 1 || *count > table::kMaxShards) {
    fail_at(option.value_position, ErrorCode::kInvalidValue, "shards must be from 1 to {}, not {}",
            table::kMaxShards, quoted_excerpt(option.value));
  }
  return static_cast<std::uint32_t>(*count);
}

sort::Sampler sampler_of(const sql::Option& option) {
  const auto* found =
      std::find(kSamplers.begin(), kSamplers.end(), absl::AsciiStrToLower(option.value));
  if (found == kSamplers.end()) {
    fail_at(option.value_position, ErrorCode::kInvalidValue,
            "there is no sampler {}; choose 'random', 'split' or 'interval'",
            quoted_excerpt(option.value));
  }
  return static_cast<sort::Sampler>(found - kSamplers.begin());
}

void require_clause(bool is_present, std::string_view clause, const sql::Option& option) {
  if (!is_present) {
    fail_at(option.name.position, ErrorCode::kBadRequest, "the option {} is for a table with {}",
            option.name.text, clause);
  }
}

void apply(const sql::Option& option, table::TableDefinition& definition) {
  table::TableOptions& options = definition.options;
  const sql::Name& name = option.name;
  if (name.text == "sampler") {
    options.sampler = sampler_of(option);
    return require_clause(definition.tiering.has_value(), "TIER BY", option);
  }
  if (name.text == "rebuild_every") {
    options.rebuild_every = duration_of(option);
    return require_clause(definition.tiering.has_value(), "TIER BY", option);
  }
  if (name.text == "refresh_every") {
    options.refresh_every = duration_of(option);
    return require_clause(!definition.query.empty(), "AS SELECT", option);
  }
  if (name.text == "commit_interval") {
    options.commit_interval = duration_of(option);
    return;
  }
  if (name.text == "offload_after") {
    options.offload_after = duration_or_never(option);
    return;
  }
  if (name.text == "retention") {
    options.retention = duration_or_never(option);
    return;
  }
  if (name.text == "shards") {
    fail_at(name.position, ErrorCode::kBadRequest, "shards can only be set by CREATE TABLE");
  }
  const std::vector<std::string> known = {"shards",        "commit_interval", "sampler",
                                          "rebuild_every", "refresh_every",   "offload_after",
                                          "retention"};
  fail_at(name.position, ErrorCode::kBadRequest, "a table has no option {}{}",
          quoted_excerpt(name.text), suggestion_for(name.text, known));
}

Schema schema_of(const sql::CreateTable& statement) {
  if (statement.columns.size() > ingest::kMaxColumns) {
    fail(ErrorCode::kLimitExceeded, "a table may have at most {} columns", ingest::kMaxColumns);
  }
  std::vector<std::string> names;
  for (const sql::ColumnDeclaration& column : statement.columns) {
    if (sql::find_name(column.name, names)) {
      fail_at(column.name.position, ErrorCode::kBadRequest, "the column {} is declared twice",
              quoted_excerpt(column.name.text));
    }
    names.push_back(column.name.text);
  }
  Schema schema;
  for (const sql::ColumnDeclaration& column : statement.columns) {
    schema.add(column_of(column));
  }
  schema.primary_key = columns_named(statement.primary_key, schema);
  return schema;
}

table::Partitioning partitioning_of(const sql::PartitionClause& clause, const Schema& schema) {
  const auto* unit = std::find_if(kUnits.begin(), kUnits.end(), [&](const UnitSpelling& known) {
    return known.written == clause.unit;
  });
  return {unit->stored, column_named(clause.column, schema)};
}

table::Tiering tiering_of(const sql::CreateTable& statement, const Schema& schema) {
  const sql::TierClause& clause = *statement.tier_by;
  if (clause.tiers < 1 || clause.tiers > table::kMaxTiers) {
    fail_at(clause.score.column.position, ErrorCode::kInvalidValue,
            "the number of tiers must be from 1 to {}, not {}", table::kMaxTiers, clause.tiers);
  }
  table::Tiering tiering{{column_named(clause.score.column, schema), clause.score.descending},
                         static_cast<std::uint32_t>(clause.tiers)};
  if (clause.cluster_by && !statement.order_by.empty()) {
    fail_at(clause.cluster_by->position, ErrorCode::kBadRequest,
            "CLUSTER BY and ORDER BY both say how rows lie within a tier; keep one of them");
  }
  if (clause.cluster_by) {
    tiering.cluster_column = column_named(*clause.cluster_by, schema);
  }
  return tiering;
}

}  // namespace

table::TableDefinition definition_of(const sql::CreateTable& statement) {
  table::TableDefinition definition{.name = statement.name.text, .query = statement.query_text};
  Schema schema = schema_of(statement);
  if (statement.partition_by) {
    definition.partitioning = partitioning_of(*statement.partition_by, schema);
  }
  if (definition.partitioning.by_time()) {
    schema.time_column = definition.partitioning.column;
  }
  for (const sql::SortKey& key : statement.order_by) {
    definition.order.push_back({column_named(key.column, schema), key.descending});
  }
  if (statement.tier_by) {
    definition.tiering = tiering_of(statement, schema);
  }
  for (const sql::Option& option : statement.options) {
    if (option.name.text == "shards") {
      definition.shards = shard_count_of(option);
    } else {
      apply(option, definition);
    }
  }
  definition.schema = std::make_shared<const Schema>(std::move(schema));
  return definition;
}

ColumnDef column_of(const sql::ColumnDeclaration& declaration) {
  if (declaration.name.text.empty()) {
    fail_at(declaration.name.position, ErrorCode::kBadRequest, "a column's name cannot be empty");
  }
  return {.name = declaration.name.text,
          .type = declaration.type,
          .declared = true,
          .not_null = declaration.not_null};
}

table::TableOptions changed_options(table::TableDefinition definition,
                                    std::span<const sql::Option> changes) {
  for (const sql::Option& change : changes) {
    apply(change, definition);
  }
  return definition.options;
}

std::vector<std::string> column_names_of(const Schema& schema) {
  std::vector<std::string> names;
  for (const ColumnDef& column : schema.columns()) {
    names.push_back(column.name);
  }
  return names;
}

ColumnId column_named(const sql::Name& name, const Schema& schema) {
  if (const std::optional<ColumnId> exact = schema.find(name.text)) {
    return *exact;
  }
  const std::vector<std::string> names = column_names_of(schema);
  const std::optional<std::size_t> index = sql::find_name(name, names);
  if (!index) {
    fail_at(name.position, ErrorCode::kUnknownColumn, "the table has no column {}{}",
            quoted_excerpt(name.text), suggestion_for(name.text, names));
  }
  return static_cast<ColumnId>(*index);
}

std::vector<ColumnId> columns_named(std::span<const sql::Name> names, const Schema& schema) {
  std::vector<ColumnId> ids;
  for (const sql::Name& name : names) {
    const ColumnId id = column_named(name, schema);
    if (std::find(ids.begin(), ids.end(), id) != ids.end()) {
      fail_at(name.position, ErrorCode::kBadRequest, "the column {} is named twice",
              quoted_excerpt(name.text));
    }
    ids.push_back(id);
  }
  return ids;
}

}  // namespace hermod::query
