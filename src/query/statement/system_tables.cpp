#include "query/statement/system_tables.h"

#include <algorithm>
#include <array>
#include <functional>

#include "query/statement/computed_table.h"
#include "query/statement/definition_sql.h"

namespace hermod::query {
namespace {

constexpr Type kString = Type::kVarchar;
constexpr Type kInteger = Type::kBigint;

/// One at a time, so that idle tables can close again. A table dropped meanwhile is left out.
void for_each_table(const Services& services,
                    const std::function<void(const Value& name, const table::Snapshot&)>& visit) {
  for (const std::string& name : services.table_names()) {
    if (const table::TablePtr table = services.database.find_table(name)) {
      visit(text_value(name), *table->snapshot());
    }
  }
}

struct Totals {
  std::uint64_t rows = 0;
  std::uint64_t segments = 0;
  std::uint64_t bytes = 0;

  void add(const table::SegmentEntry& entry) {
    rows += entry.live_rows();
    segments += 1;
    bytes += entry.bytes;
  }
};

ComputedTable segments(const Services& services) {
  ComputedTableBuilder out({{"table_name", kString},
                            {"segment_id", kInteger},
                            {"shard", kInteger},
                            {"partition", kString},
                            {"phase", kString},
                            {"tier", kInteger},
                            {"row_count", kInteger},
                            {"deleted_count", kInteger},
                            {"bytes", kInteger}});
  for_each_table(services, [&](const Value& name, const table::Snapshot& snapshot) {
    for (const table::SegmentEntry& entry : snapshot.segments) {
      out.add_row({name, count_value(entry.id), count_value(entry.shard),
                   text_value(partition_name(snapshot.definition->partitioning, entry.partition)),
                   text_value(name_of(entry.phase)), integer_or_null(entry.tier),
                   count_value(entry.segment->row_count()), count_value(entry.deleted->size()),
                   count_value(entry.bytes)});
    }
  });
  return std::move(out).finish();
}

ComputedTable tables(const Services& services) {
  ComputedTableBuilder out({{"name", kString},
                            {"kind", kString},
                            {"row_count", kInteger},
                            {"bytes", kInteger},
                            {"segments", kInteger},
                            {"columns", kInteger},
                            {"definition", kString}});
  for_each_table(services, [&](const Value& name, const table::Snapshot& snapshot) {
    Totals totals;
    for (const table::SegmentEntry& entry : snapshot.segments) {
      totals.add(entry);
    }
    out.add_row({name, text_value(name.as_string() == table::kRejectsTable ? "system" : "table"),
                 count_value(totals.rows), count_value(totals.bytes), count_value(totals.segments),
                 count_value(snapshot.schema().columns().size()),
                 text_value(create_table_sql(*snapshot.definition))});
  });
  for (const table::StoredObject& view : services.views()) {
    out.add_row({text_value(view.name),
                 text_value("view"),
                 {},
                 {},
                 {},
                 {},
                 text_value(create_view_sql(view.name, view.text))});
  }
  return std::move(out).finish();
}

ComputedTable columns(const Services& services) {
  ComputedTableBuilder out({{"table_name", kString},
                            {"position", kInteger},
                            {"name", kString},
                            {"type", kString},
                            {"nullable", Type::kBoolean},
                            {"primary_key", Type::kBoolean},
                            {"declared", Type::kBoolean}});
  for_each_table(services, [&](const Value& name, const table::Snapshot& snapshot) {
    const Schema& schema = snapshot.schema();
    for (ColumnId id = 0; id < schema.columns().size(); ++id) {
      const ColumnDef& column = schema.column(id);
      const bool is_key = std::count(schema.primary_key.begin(), schema.primary_key.end(), id) > 0;
      out.add_row({name, count_value(id + 1), text_value(column.name),
                   text_value(name_of(column.type)), Value::boolean(!column.not_null && !is_key),
                   Value::boolean(is_key), Value::boolean(column.declared)});
    }
  });
  return std::move(out).finish();
}

ComputedTable indexes(const Services& services) {
  ComputedTableBuilder out({{"name", kString},
                            {"table_name", kString},
                            {"segments_to_do", kInteger},
                            {"definition", kString}});
  for_each_table(services, [&](const Value& name, const table::Snapshot& snapshot) {
    for (const index::CoveringIndex& index : snapshot.definition->indexes) {
      const auto lacking = std::count_if(
          snapshot.segments.begin(), snapshot.segments.end(),
          [&](const auto& entry) { return entry.segment->copy_for(index) == nullptr; });
      out.add_row({text_value(index.name), name, count_value(lacking),
                   text_value(create_index_sql(*snapshot.definition, index))});
    }
  });
  return std::move(out).finish();
}

ComputedTable shards(const Services& services) {
  ComputedTableBuilder out({{"table_name", kString},
                            {"shard", kInteger},
                            {"node", kString},
                            {"row_count", kInteger},
                            {"bytes", kInteger},
                            {"segments", kInteger},
                            {"state", kString},
                            {"error", kString}});
  for (const ShardStatus& shard : services.topology.shards()) {
    if (services.scope.contains(shard.table)) {
      out.add_row({text_value(shard.table), count_value(shard.shard), text_or_null(shard.node),
                   integer_or_null(shard.row_count), integer_or_null(shard.bytes),
                   integer_or_null(shard.segments), text_value(shard.state),
                   text_or_null(shard.error)});
    }
  }
  return std::move(out).finish();
}

ComputedTable sources(const Services& services) {
  ComputedTableBuilder out({{"name", kString},
                            {"table_name", kString},
                            {"brokers", kString},
                            {"topic", kString},
                            {"partition", kInteger},
                            {"next_offset", kInteger},
                            {"lag", kInteger},
                            {"skipped", kInteger},
                            {"state", kString},
                            {"error", kString}});
  for (const ingest::SourceStatus& source : services.sources.status()) {
    if (!services.scope.contains(source.table)) {
      continue;
    }
    out.add_row({text_value(source.name), text_value(source.table), text_value(source.brokers),
                 text_value(source.topic), integer_or_null(source.partition),
                 integer_or_null(source.next_offset), integer_or_null(source.lag),
                 Value::bigint(source.skipped), text_value(source.state),
                 text_or_null(source.error)});
  }
  return std::move(out).finish();
}

ComputedTable jobs(const Services& services) {
  ComputedTableBuilder out({{"id", kInteger},
                            {"table_name", kString},
                            {"kind", kString},
                            {"state", kString},
                            {"started", Type::kTimestamp},
                            {"seconds", Type::kDouble},
                            {"stage", kString},
                            {"rows_done", kInteger},
                            {"rows_total", kInteger},
                            {"error", kString}});
  for (const table::JobStatus& job : services.database.jobs()) {
    if (!services.scope.contains(job.table_name)) {
      continue;
    }
    out.add_row({count_value(job.id), text_or_null(job.table_name), text_value(job.kind),
                 text_value(job.state), Value::timestamp(job.started), Value::real(job.seconds),
                 text_or_null(job.stage), job.stage.empty() ? Value() : count_value(job.rows_done),
                 integer_or_null(job.rows_total), text_or_null(job.error)});
  }
  return std::move(out).finish();
}

ComputedTable queries(const Services& services) {
  ComputedTableBuilder out({{"id", kInteger},
                            {"started", Type::kTimestamp},
                            {"elapsed_ms", Type::kDouble},
                            {"rows_scanned", kInteger},
                            {"memory_bytes", kInteger},
                            {"sql", kString}});
  // A statement's text may quote any table's values.
  if (services.scope.is_limited()) {
    return std::move(out).finish();
  }
  for (const RunningStatement& statement : services.running.list()) {
    out.add_row({Value::bigint(statement.id), Value::timestamp(statement.started),
                 Value::real(statement.elapsed_ms), count_value(statement.rows_scanned),
                 count_value(statement.memory_bytes), text_value(statement.text)});
  }
  return std::move(out).finish();
}

ComputedTable nodes(const Services& services) {
  ComputedTableBuilder out({{"name", kString},
                            {"started", Type::kTimestamp},
                            {"cores", kInteger},
                            {"memory_bytes", kInteger},
                            {"memory_limit_bytes", kInteger},
                            {"url", kString},
                            {"state", kString}});
  for (const NodeStatus& node : services.topology.nodes()) {
    out.add_row({text_value(node.name), Value::timestamp(node.started), count_value(node.cores),
                 integer_or_null(node.memory_bytes), count_value(node.memory_limit_bytes),
                 text_or_null(node.url), text_value(node.state)});
  }
  return std::move(out).finish();
}

struct SystemTable {
  std::string_view name;
  ComputedTable (*compute)(const Services&);
};

constexpr auto kSystemTables = std::to_array<SystemTable>({
    {"_columns", columns},
    {"_indexes", indexes},
    {"_jobs", jobs},
    {"_nodes", nodes},
    {"_queries", queries},
    {"_segments", segments},
    {"_shards", shards},
    {"_sources", sources},
    {"_tables", tables},
});

}  // namespace

std::vector<std::string> system_table_names() {
  std::vector<std::string> names;
  for (const SystemTable& table : kSystemTables) {
    names.emplace_back(table.name);
  }
  return names;
}

std::optional<ComputedTable> compute_system_table(std::string_view name, const Services& services) {
  for (const SystemTable& table : kSystemTables) {
    if (table.name == name) {
      return table.compute(services);
    }
  }
  return std::nullopt;
}

}  // namespace hermod::query
