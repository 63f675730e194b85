#include "query/plan/tables.h"

#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "index/segment_writer.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace hermod::query::test {
namespace {

Doclist doclist_of(const Schema& schema, std::size_t rows,
                   const std::function<Row(std::size_t)>& row_at) {
  Doclist doclist{.row_count = static_cast<std::uint32_t>(rows)};
  for (ColumnId id = 0; id < schema.columns().size(); ++id) {
    doclist.columns.push_back({.id = id, .type = schema.type_of(id)});
  }
  for (std::uint32_t position = 0; position < rows; ++position) {
    const Row row = row_at(position);
    for (std::size_t id = 0; id < row.size(); ++id) {
      if (row[id].is_null()) {
        continue;
      }
      if (is_string(row[id].type())) {
        doclist.columns[id].add_string(position, row[id].as_string());
      } else {
        doclist.columns[id].add_slot(position, row[id].slot());
      }
    }
  }
  std::erase_if(doclist.columns, [](const DocColumn& column) { return column.size() == 0; });
  return doclist;
}

struct Collector final : ResultSink {
  void begin(std::span<const ResultColumn> columns) override {
    for (const ResultColumn& column : columns) {
      answer.names.push_back(column.name);
    }
  }

  void add(const Batch& batch) override {
    for (std::size_t row = 0; row < batch.row_count; ++row) {
      std::string& line = answer.rows.emplace_back();
      for (const Vector& column : batch.columns) {
        line += (line.empty() ? "" : " ") + sql::to_sql(column.value_at(row));
      }
    }
  }

  Answer answer;
};

}  // namespace

TableBuilder::TableBuilder(std::string name, const std::vector<ColumnDef>& columns) {
  Schema schema;
  for (const ColumnDef& column : columns) {
    schema.add(column);
  }
  definition_ = {.name = std::move(name), .schema = std::make_shared<Schema>(schema)};
}

table::SegmentEntry& TableBuilder::add_segment(std::size_t rows,
                                               const std::function<Row(std::size_t)>& row_at) {
  const Doclist doclist = doclist_of(*definition_.schema, rows, row_at);
  storage::MemorySink segment_file;
  storage::MemorySink text_file;
  index::build_segment(
      std::array{&doclist},
      {.schema = *definition_.schema, .segment_file = segment_file, .text_file = text_file});
  const auto open = [](storage::MemorySink& file) {
    return std::make_shared<storage::PagedFile>("memory", std::move(file.bytes));
  };
  segments_.push_back({.id = segments_.size(),
                       .segment = std::make_shared<index::Segment>(
                           open(segment_file), [&](index::TextFileId) { return open(text_file); }),
                       .deleted = std::make_shared<index::RowSet>()});
  return segments_.back();
}

void TableBuilder::partition_by_value(ColumnId column) {
  definition_.partitioning = {table::Partitioning::Unit::kValue, column};
}

table::SnapshotPtr TableBuilder::finish() const {
  return std::make_shared<table::Snapshot>(
      table::Snapshot{std::make_shared<table::TableDefinition>(definition_), segments_});
}

Lines Answer::sorted() const {
  Lines lines = rows;
  std::sort(lines.begin(), lines.end());
  return lines;
}

void Tables::add(const TableBuilder& table) {
  const table::SnapshotPtr snapshot = table.finish();
  relations_[snapshot->definition->name] = StoredTable{snapshot};
}

void Tables::add_view(const std::string& name, const std::string& query) {
  relations_[name] = View{std::make_shared<sql::Query>(sql::parse_query(query))};
}

Relation Tables::resolve(const sql::Name& name) {
  if (!relations_.contains(name.text)) {
    fail_at(name.position, ErrorCode::kUnknownTable, "no table {}", name.text);
  }
  return relations_.at(name.text);
}

QuerySettings Tables::settings() {
  return {.workers = Workers(pool_)};
}

Answer Tables::run(const std::string& query, const QuerySettings& settings) {
  QueryContext context(settings);
  Collector collector;
  {
    const sql::Query tree = sql::parse_query(query);
    Plan plan(tree, {*this, context});
    plan.run(collector);
    collector.answer.plan = absl::StrJoin(plan.explain(), "\n");
  }
  EXPECT_EQ(context.memory().used(), 0) << query;
  collector.answer.rows_scanned = context.stats().rows_scanned;
  collector.answer.segments_read = context.stats().segments_read;
  return collector.answer;
}

Answer Tables::run_plain(const std::string& query) {
  return run(query, {.mode = PlanMode::kPlain});
}

Error Tables::error_of(const std::string& query, const QuerySettings& settings) {
  try {
    run(query, settings);
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "no error from " << query;
  return {ErrorCode::kIo, "no error"};
}

}  // namespace hermod::query::test
