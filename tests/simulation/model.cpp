#include "simulation/model.h"

#include <fmt/core.h>

#include "index/column_reader.h"

namespace hermod::simulation {
namespace {

using table::RowOperation;

void apply_to_key(TableModel& table, const Change& change) {
  const std::int64_t id = change.values[kId].slot();
  const auto stored = table.rows.extract(id);
  if (change.operation == RowOperation::kDelete) {
    return;
  }
  fakes::Row row = change.values;
  if (change.operation == RowOperation::kPatch) {
    for (ColumnId column = 0; column < kFirstColumns && !stored.empty(); ++column) {
      row[column] = row[column].is_null() ? stored.mapped()[column] : row[column];
    }
    row[kCount] = Value::bigint(row[kCount].slot() + change.increment);
  }
  table.rows.emplace(id, row);
}

std::string table_fact(const std::string& name, std::size_t columns,
                       std::optional<std::int64_t> next_offset) {
  return fmt::format("{} has {} columns and offset {}", name, columns, next_offset.value_or(-1));
}

std::string row_fact(const std::string& table, fakes::Row row) {
  row.resize(kFirstColumns);
  return fmt::format("{} has row {}", table, fakes::to_text(row));
}

/// Whether each copy for an index has its segment's rows, each where it says that it has.
bool indexes_are_true(const table::Snapshot& snapshot) {
  for (const table::SegmentEntry& entry : snapshot.segments) {
    for (const index::CoveringIndex& index : snapshot.definition->indexes) {
      const index::SegmentPtr copy = entry.segment->copy_for(index);
      for (index::RowNumber row = 0; copy != nullptr && row < copy->row_count(); ++row) {
        const auto read = [&](const index::Segment& from, ColumnId id, index::RowNumber at) {
          return index::ColumnReader(from, id, snapshot.schema().type_of(id))
              .fetch({&at, 1})
              .value_at(0);
        };
        const auto place =
            static_cast<index::RowNumber>(read(*copy, index::kCopyPlaceColumn, row).slot());
        for (const ColumnId id : index.columns()) {
          if (read(*copy, id, place) != read(*entry.segment, id, row)) {
            return false;
          }
        }
      }
    }
  }
  return true;
}

}  // namespace

void Model::apply(const Batch& batch) {
  const auto found = tables.find(batch.table);
  if (found == tables.end()) {
    return;
  }
  TableModel& table = found->second;
  if (!batch.idempotency_key.empty() &&
      !table.idempotency_keys.insert(batch.idempotency_key).second) {
    return;
  }
  for (const Change& change : batch.changes) {
    if (table.has_key) {
      apply_to_key(table, change);
    } else {
      table.rows.emplace(change.values[kId].slot(), change.values);
    }
  }
  table.next_offset = batch.next_offset ? batch.next_offset : table.next_offset;
  rejects += batch.rejects;
}

std::uint64_t source_of(table::Database& database, const std::string& table) {
  const auto source = database.find_object(table::ObjectKind::kSource, table);
  return source ? source->id : kSource;
}

Facts facts_of(const Model& model) {
  Facts facts = {fmt::format("{} rejects", model.rejects)};
  for (const auto& [name, table] : model.tables) {
    facts.insert(table_fact(name, table.columns, table.next_offset));
    for (const auto& [id, row] : table.rows) {
      facts.insert(row_fact(name, row));
    }
  }
  for (const std::string& view : model.views) {
    facts.insert("view " + view);
  }
  return facts;
}

Facts facts_of(table::Database& database) {
  Facts facts;
  for (const std::string& name : database.table_names()) {
    const table::TablePtr table = database.table(name);
    const table::SnapshotPtr snapshot = table->snapshot();
    const std::vector<fakes::Row> rows = fakes::rows_of(*snapshot);
    if (name == table::kRejectsTable) {
      facts.insert(fmt::format("{} rejects", rows.size()));
      continue;
    }
    const std::vector<table::SourcePosition> positions =
        table->positions(source_of(database, name));
    facts.insert(table_fact(name, snapshot->schema().columns().size(),
                            positions.empty() ? -1 : positions.front().next_offset));
    for (const fakes::Row& row : rows) {
      facts.insert(row_fact(name, row));
    }
    if (!indexes_are_true(*snapshot)) {
      facts.insert(name + " has a false index");
    }
  }
  for (const table::StoredObject& view : database.objects(table::ObjectKind::kView)) {
    facts.insert("view " + view.name);
  }
  return facts;
}

}  // namespace hermod::simulation
