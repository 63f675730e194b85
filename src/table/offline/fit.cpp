#include "table/offline/fit.h"

#include <algorithm>

#include "base/error.h"

namespace hermod::table {
namespace {

std::string describe_column(const Schema& schema, std::size_t id) {
  if (id >= schema.columns().size()) {
    return "missing";
  }
  const ColumnDef& column = schema.columns()[id];
  return fmt::format("{} {}{}", column.name, name_of(column.type),
                     column.not_null ? " NOT NULL" : "");
}

std::optional<std::string> find_other_column(const Schema& built, const Schema& table) {
  const std::size_t built_count = built.columns().size();
  for (std::size_t id = 0; id < std::max(built_count, table.columns().size()); ++id) {
    const bool has_grown = id >= built_count && !table.columns()[id].declared;
    if (!has_grown && describe_column(built, id) != describe_column(table, id)) {
      return fmt::format("column {} is {}, where the table's is {}", id + 1,
                         describe_column(built, id), describe_column(table, id));
    }
  }
  return std::nullopt;
}

}  // namespace

void check_takes_builds(const TableDefinition& table) {
  if (!table.query.empty()) {
    fail(ErrorCode::kBadRequest,
         "{} is made by a query, whose next refresh would replace an offline build. Declare its "
         "columns instead",
         table.name);
  }
}

std::optional<std::string> find_difference(const TableDefinition& built,
                                           const TableDefinition& table) {
  if (auto difference = find_other_column(*built.schema, *table.schema)) {
    return difference;
  }
  if (built.shards != table.shards) {
    return fmt::format("shards is {}, where the table's is {}", built.shards, table.shards);
  }
  const std::pair<std::string_view, bool> clauses[] = {
      {"PRIMARY KEY", built.schema->primary_key == table.schema->primary_key},
      {"PARTITION BY", built.partitioning == table.partitioning},
      {"TIER BY", built.tiering == table.tiering},
      {"ORDER BY", built.order == table.order},
  };
  for (const auto& [clause, is_same] : clauses) {
    if (!is_same) {
      return fmt::format("{} differs", clause);
    }
  }
  return std::nullopt;
}

}  // namespace hermod::table
