#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fakes/table_rows.h"
#include "table/database.h"

namespace hermod::simulation {

inline constexpr std::array kTableNames = {"log", "counters", "entities"};
/// The columns that every simulated table starts with. Those added later stay NULL.
enum Column : ColumnId { kId, kCount, kTag, kNote, kFirstColumns };
inline constexpr std::uint64_t kSource = 1;

/// One row of a write.
struct Change {
  table::RowOperation operation = table::RowOperation::kReplace;
  fakes::Row values;
  /// Of the count, in a patch.
  std::int64_t increment = 0;
};

struct Batch {
  std::string table;
  std::vector<Change> changes;
  int rejects = 0;
  std::string idempotency_key;
  std::optional<std::int64_t> next_offset;
};

struct TableModel {
  bool has_key = false;
  std::multimap<std::int64_t, fakes::Row> rows;
  std::size_t columns = kFirstColumns;
  std::optional<std::int64_t> next_offset;
  std::set<std::string> idempotency_keys;
  bool is_refreshed = false;
  /// What a rollback brings back.
  std::optional<std::multimap<std::int64_t, fakes::Row>> previous_rows;

  bool operator==(const TableModel&) const = default;
};

/// What a database should hold, with no phases, files or log.
struct Model {
  std::map<std::string, TableModel> tables;
  std::set<std::string> views;
  std::size_t rejects = 0;

  void apply(const Batch& batch);
  bool operator==(const Model&) const = default;
};

/// All that can be seen, a fact a line.
using Facts = std::multiset<std::string>;

/// The id of the source that has the table's name, or else kSource.
std::uint64_t source_of(table::Database& database, const std::string& table);

Facts facts_of(const Model& model);
Facts facts_of(table::Database& database);

}  // namespace hermod::simulation
