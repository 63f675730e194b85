#include "query/statement/definition_sql.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "base/time_unit.h"
#include "query/statement/definition_words.h"
#include "sql/printer.h"

namespace hermod::query {
namespace {

std::string column_sql(const Schema& schema, ColumnId id) {
  return sql::quote_name(schema.column(id).name);
}

std::string columns_sql(const Schema& schema) {
  std::vector<std::string> parts;
  for (const ColumnDef& column : schema.columns()) {
    parts.push_back(fmt::format("{} {}{}", sql::quote_name(column.name), name_of(column.type),
                                column.not_null ? " NOT NULL" : ""));
  }
  std::vector<std::string> key;
  for (const ColumnId id : schema.primary_key) {
    key.push_back(column_sql(schema, id));
  }
  if (!key.empty()) {
    parts.push_back(fmt::format("PRIMARY KEY ({})", absl::StrJoin(key, ", ")));
  }
  return absl::StrJoin(parts, ", ");
}

std::string partitioning_sql(const table::Partitioning& partitioning, const Schema& schema) {
  for (const UnitSpelling& unit : kUnits) {
    if (unit.stored == partitioning.unit) {
      return fmt::format(" PARTITION BY {}({})", unit.keyword,
                         column_sql(schema, partitioning.column));
    }
  }
  return "";
}

std::string keys_sql(const std::vector<SortColumn>& order, const Schema& schema) {
  std::vector<std::string> keys;
  for (const SortColumn& key : order) {
    keys.push_back(column_sql(schema, key.column) + (key.descending ? " DESC" : ""));
  }
  return absl::StrJoin(keys, ", ");
}

/// ORDER BY and TIER BY.
std::string order_sql(const table::TableDefinition& definition) {
  const Schema& schema = *definition.schema;
  const std::optional<table::Tiering>& tiering = definition.tiering;
  const bool is_implied =
      tiering && (tiering->cluster_column || definition.order == std::vector{tiering->score});
  std::string sql;
  if (!definition.order.empty() && !is_implied) {
    sql = " ORDER BY " + keys_sql(definition.order, schema);
  }
  if (tiering) {
    sql += fmt::format(" TIER BY {} INTO {}", keys_sql({tiering->score}, schema), tiering->tiers);
  }
  if (tiering && tiering->cluster_column) {
    sql += " CLUSTER BY " + column_sql(schema, *tiering->cluster_column);
  }
  return sql;
}

/// Only what differs from the defaults.
std::string options_sql(const table::TableDefinition& definition) {
  std::vector<std::string> options;
  if (definition.shards != 1) {
    options.push_back(fmt::format("shards = {}", definition.shards));
  }
  const table::TableOptions& set = definition.options;
  const table::TableOptions defaults;
  const auto add_duration = [&](std::string_view name,
                                std::optional<std::chrono::nanoseconds> value,
                                std::optional<std::chrono::nanoseconds> by_default) {
    if (value != by_default) {
      const Interval length{.days = value->count() / kOneDay,
                            .nanoseconds = value->count() % kOneDay};
      options.push_back(fmt::format("{} = '{}'", name, length.to_string()));
    }
  };
  add_duration("commit_interval", set.commit_interval, defaults.commit_interval);
  add_duration("offload_after", set.offload_after, std::nullopt);
  add_duration("retention", set.retention, std::nullopt);
  add_duration("rebuild_every", set.rebuild_every, defaults.rebuild_every);
  add_duration("refresh_every", set.refresh_every, defaults.refresh_every);
  if (set.sampler != defaults.sampler) {
    options.push_back(
        fmt::format("sampler = '{}'", kSamplers.at(static_cast<std::size_t>(set.sampler))));
  }
  return options.empty() ? "" : fmt::format(" WITH ({})", absl::StrJoin(options, ", "));
}

}  // namespace

std::string create_table_sql(const table::TableDefinition& definition) {
  const Schema& schema = *definition.schema;
  const std::string name = sql::quote_name(definition.name);
  const std::string clauses = partitioning_sql(definition.partitioning, schema) +
                              order_sql(definition) + options_sql(definition);
  if (!definition.query.empty()) {
    return fmt::format("CREATE TABLE {}{} AS {}", name, clauses, definition.query);
  }
  return fmt::format("CREATE TABLE {} ({}){}", name, columns_sql(schema), clauses);
}

std::string create_index_sql(const table::TableDefinition& definition,
                             const index::CoveringIndex& index) {
  const Schema& schema = *definition.schema;
  std::vector<std::string> included;
  for (const ColumnId id : index.included) {
    included.push_back(column_sql(schema, id));
  }
  return fmt::format("CREATE INDEX {} ON {} ({}){}", sql::quote_name(index.name),
                     sql::quote_name(definition.name), keys_sql(index.keys, schema),
                     included.empty() ? "" : " INCLUDE (" + absl::StrJoin(included, ", ") + ")");
}

std::string create_view_sql(std::string_view name, std::string_view query) {
  return fmt::format("CREATE VIEW {} AS {}", sql::quote_name(name), query);
}

}  // namespace hermod::query
