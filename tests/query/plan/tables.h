#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/error.h"
#include "query/plan/planner.h"
#include "table/snapshot.h"

namespace hermod::query::test {

using Row = std::vector<Value>;
/// Each row as its values' SQL literals, joined by spaces.
using Lines = std::vector<std::string>;

/// Builds a table's snapshot in memory, a segment at a time.
class TableBuilder {
 public:
  TableBuilder(std::string name, const std::vector<ColumnDef>& columns);

  /// A row may leave out its last columns. The entry may be changed until the next call.
  table::SegmentEntry& add_segment(std::size_t rows, const std::function<Row(std::size_t)>& row_at);
  void partition_by_value(ColumnId column);
  table::SnapshotPtr finish() const;

 private:
  table::TableDefinition definition_;
  std::vector<table::SegmentEntry> segments_;
};

struct Answer {
  std::vector<std::string> names;
  Lines rows;
  /// EXPLAIN ANALYZE, as one text.
  std::string plan;
  std::uint64_t rows_scanned = 0;
  std::uint64_t segments_read = 0;

  Lines sorted() const;
};

/// Some tables and views, and queries on them.
class Tables : public NameResolver {
 public:
  void add(const TableBuilder& table);
  void add_view(const std::string& name, const std::string& query);
  Relation resolve(const sql::Name& name) override;

  /// With two workers, no spilling and no memory limit.
  QuerySettings settings();
  Answer run(const std::string& query) { return run(query, settings()); }
  Answer run(const std::string& query, const QuerySettings& settings);
  Answer run_plain(const std::string& query);
  /// Fails the test if the query works.
  Error error_of(const std::string& query) { return error_of(query, settings()); }
  Error error_of(const std::string& query, const QuerySettings& settings);

 private:
  ThreadPool pool_{2};
  std::map<std::string, Relation> relations_;
};

inline Value number(std::size_t value) {
  return Value::bigint(static_cast<std::int64_t>(value));
}

}  // namespace hermod::query::test
