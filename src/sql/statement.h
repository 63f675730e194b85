#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/query.h"

namespace hermod::sql {

/// `name = value` in a WITH, SET or KAFKA list. The name is in lower case, and a number or a
/// boolean is held as its text.
struct Option {
  Name name;
  std::string value;
  std::size_t value_position = 0;
};

struct ColumnDeclaration {
  Name name;
  Type type = Type::kVarchar;
  bool not_null = false;
};

enum class PartitionUnit : std::uint8_t { kValue, kHour, kDay, kMonth, kYear };

struct PartitionClause {
  PartitionUnit unit = PartitionUnit::kValue;
  Name column;
};

struct SortKey {
  Name column;
  bool descending = false;
};

struct TierClause {
  SortKey score;
  std::int64_t tiers = 0;
  std::optional<Name> cluster_by;
};

struct CreateTable {
  Name name;
  bool if_not_exists = false;
  std::vector<ColumnDeclaration> columns;
  std::vector<Name> primary_key;
  std::optional<PartitionClause> partition_by;
  std::vector<SortKey> order_by;
  std::optional<TierClause> tier_by;
  std::vector<Option> options;
  /// Set by `AS SELECT`, with its text.
  QueryPtr query;
  std::string query_text;
};

struct CreateView {
  Name name;
  bool if_not_exists = false;
  bool or_replace = false;
  QueryPtr query;
  std::string query_text;
};

struct CreateSource {
  Name name;
  bool if_not_exists = false;
  Name table;
  std::vector<Option> options;
};

struct CreateIndex {
  Name name;
  bool if_not_exists = false;
  Name table;
  std::vector<SortKey> keys;
  std::vector<Name> included;
};

enum class ObjectKind : std::uint8_t { kTable, kView, kSource, kIndex };

struct Drop {
  ObjectKind kind = ObjectKind::kTable;
  Name name;
  bool if_exists = false;
};

struct AddColumn {
  Name table;
  ColumnDeclaration column;
  bool if_not_exists = false;
};

struct SetTableOptions {
  Name table;
  std::vector<Option> options;
};

struct PauseSource {
  Name name;
};

struct ResumeSource {
  Name name;
};

struct Insert {
  Name table;
  /// Empty for all of the table's, in order.
  std::vector<Name> columns;
  /// Either equally long rows of VALUES or a query.
  std::vector<std::vector<Expr>> rows;
  QueryPtr query;
};

struct Assignment {
  Name column;
  Expr value;
};

struct Update {
  Name table;
  std::vector<Assignment> assignments;
  std::optional<Expr> where;
};

struct Delete {
  Name table;
  std::optional<Expr> where;
};

enum class TableAction : std::uint8_t {
  kCommit,
  kFlush,
  kOptimize,
  kOffload,
  kRebuild,
  kRefresh,
  kRollback,
};

struct MaintainTable {
  TableAction action = TableAction::kCommit;
  Name table;
};

struct ShowTables {};

struct Describe {
  Name table;
  /// Set instead for `DESCRIBE SELECT ...`.
  QueryPtr query;
};

/// SHOW CREATE TABLE or VIEW.
struct ShowCreate {
  Name table;
};

struct Explain {
  bool analyze = false;
  Query query;
};

struct KillQuery {
  std::int64_t id = 0;
};

struct Backup {
  std::string name;
};

struct Attach {
  std::string build;
  Name table;
};

using Statement =
    std::variant<Query, Explain, ShowTables, Describe, ShowCreate, CreateTable, CreateView,
                 CreateSource, CreateIndex, Drop, AddColumn, SetTableOptions, PauseSource,
                 ResumeSource, Insert, Update, Delete, MaintainTable, KillQuery, Backup, Attach>;

}  // namespace hermod::sql
