// INSERT, UPDATE and DELETE. Each is one write: all of it takes effect, or none.

#include <algorithm>

#include "base/conversion.h"
#include "base/error.h"
#include "ingest/typed_rows.h"
#include "query/expression/binder.h"
#include "query/statement/statements.h"
#include "query/statement/table_definition.h"

namespace hermod::query {
namespace {

/// Holds the rows that a statement is about to write, within its memory budget.
class PendingRows final : public ResultSink {
 public:
  explicit PendingRows(QueryContext& context) : context_(context), memory_(context.memory()) {}

  void begin(std::span<const ResultColumn> /*columns*/) override {}

  void add(const Batch& rows) override {
    // Copied, so that the batch keeps no block of a segment alive and its size is known.
    Batch& copy = batches_.emplace_back(Batch{.row_count = rows.row_count});
    std::size_t bytes = memory_.bytes();
    for (const Vector& column : rows.columns) {
      VectorBuilder builder(column.type());
      builder.add_all(column);
      bytes += builder.allocated_bytes();
      copy.columns.push_back(builder.finish());
    }
    context_.reserve(memory_, bytes, "Holding the rows to write",
                     "Split the statement into several with WHERE");
    count_ += rows.row_count;
  }

  const std::vector<Batch>& batches() const { return batches_; }
  std::uint64_t count() const { return count_; }

 private:
  QueryContext& context_;
  Reservation memory_;
  std::vector<Batch> batches_;
  std::uint64_t count_ = 0;
};

/// Values keep the types that they are written with, for the write path to convert, so a new
/// batch starts wherever a column's type changes.
class ValuesBatcher {
 public:
  explicit ValuesBatcher(PendingRows& out) : out_(out) {}

  void add(const std::vector<Value>& row) {
    const auto fits = [](const Value& value, const VectorBuilder& builder) {
      return value.is_null() || value.type() == builder.type();
    };
    if (!std::equal(row.begin(), row.end(), builders_.begin(), builders_.end(), fits)) {
      start_batch(row);
    }
    for (std::size_t i = 0; i < row.size(); ++i) {
      builders_[i].add(row[i]);
    }
  }

  void end_batch() {
    if (builders_.empty()) {
      return;
    }
    Batch batch{.row_count = builders_[0].size()};
    for (VectorBuilder& builder : builders_) {
      batch.columns.push_back(builder.finish());
    }
    out_.add(batch);
  }

 private:
  void start_batch(const std::vector<Value>& row) {
    end_batch();
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (i == builders_.size()) {
        builders_.emplace_back(row[i].type());
      } else if (!row[i].is_null()) {
        builders_[i] = VectorBuilder(row[i].type());
      }
    }
  }

  PendingRows& out_;
  std::vector<VectorBuilder> builders_;
};

void evaluate_values(const sql::Insert& insert, Execution& execution, PendingRows& out) {
  ValuesBatcher batcher(out);
  std::vector<Value> values;
  for (const std::vector<sql::Expr>& row : insert.rows) {
    execution.context.check_running();
    values.clear();
    for (const sql::Expr& cell : row) {
      const bool is_literal = cell.kind == sql::ExprKind::kLiteral;
      values.push_back(is_literal ? cell.value : bind_constant(cell, execution.now));
    }
    batcher.add(values);
  }
  batcher.end_batch();
}

std::vector<std::string> names_of(std::span<const ColumnId> columns, const Schema& schema) {
  std::vector<std::string> names;
  for (const ColumnId id : columns) {
    names.push_back(schema.column(id).name);
  }
  return names;
}

void require_width(const sql::Insert& insert, std::size_t columns, std::size_t values) {
  if (values != columns) {
    fail_at(insert.table.position, ErrorCode::kBadRequest,
            "INSERT gives {} values for {} columns; list the columns that they are for, as in "
            "INSERT INTO t (a, b)",
            values, columns);
  }
}

/// The key, then the columns that the statement sets.
std::vector<ColumnId> patched_columns(const sql::Update& update, const Schema& schema) {
  std::vector<sql::Name> names;
  for (const sql::Assignment& assignment : update.assignments) {
    const ColumnId id = column_named(assignment.column, schema);
    if (std::count(schema.primary_key.begin(), schema.primary_key.end(), id) > 0) {
      fail_at(assignment.column.position, ErrorCode::kBadRequest,
              "{} is part of the primary key, which UPDATE cannot change; INSERT the row under "
              "its new key and DELETE the old one",
              quoted_excerpt(assignment.column.text));
    }
    names.push_back(assignment.column);
  }
  std::vector<ColumnId> columns = columns_named(names, schema);
  columns.insert(columns.begin(), schema.primary_key.begin(), schema.primary_key.end());
  return columns;
}

/// SELECT the key and the new values FROM the table WHERE the condition holds.
sql::Query patch_query(const sql::Update& update, const Schema& schema) {
  const std::size_t position = update.table.position;
  sql::Select select{.position = position, .from = {{.name = update.table}}, .where = update.where};
  for (const ColumnId id : schema.primary_key) {
    const sql::Name name{.text = schema.column(id).name, .quoted = true, .position = position};
    select.items.push_back(
        {{.kind = sql::ExprKind::kColumn, .position = position, .path = {name}}});
  }
  for (const sql::Assignment& assignment : update.assignments) {
    select.items.push_back({assignment.value});
  }
  return {.selects = {std::move(select)}};
}

}  // namespace

void run(const sql::Insert& insert, Execution& execution) {
  const table::TablePtr table = execution.catalog.user_table(insert.table);
  const SchemaPtr schema = table->schema();
  const std::vector<std::string> columns =
      insert.columns.empty() ? column_names_of(*schema)
                             : names_of(columns_named(insert.columns, *schema), *schema);
  PendingRows rows(execution.context);
  if (insert.query != nullptr) {
    Plan plan(*insert.query, execution.plan_inputs());
    require_width(insert, columns.size(), plan.columns().size());
    plan.run(rows);
  } else {
    require_width(insert, columns.size(), insert.rows[0].size());
    evaluate_values(insert, execution, rows);
  }
  ingest::insert_rows(execution.database(), table->name(), {columns, rows.batches()});
  execution.rows_changed = rows.count();
}

void run(const sql::Update& update, Execution& execution) {
  const table::TablePtr table = execution.catalog.user_table(update.table);
  if (table->schema()->primary_key.empty()) {
    fail_at(update.table.position, ErrorCode::kBadRequest,
            "UPDATE needs a primary key, and {} has none; DELETE the rows and write them again",
            quoted_excerpt(table->name()));
  }
  table->update([&](const table::SnapshotPtr& snapshot) {
    execution.catalog.pin(snapshot);
    const Schema& schema = snapshot->schema();
    const std::vector<std::string> columns = names_of(patched_columns(update, schema), schema);
    const sql::Query query = patch_query(update, schema);
    PendingRows rows(execution.context);
    Plan(query, execution.plan_inputs()).run(rows);
    execution.rows_changed = rows.count();
    return ingest::make_update(snapshot->definition->schema, {columns, rows.batches()});
  });
}

void run(const sql::Delete& deletion, Execution& execution) {
  const table::TablePtr table = execution.catalog.stored_table(deletion.table);
  execution.rows_changed = table->delete_rows([&](const table::SnapshotPtr& snapshot) {
    execution.catalog.pin(snapshot);
    return matching_rows(deletion.table, {snapshot}, deletion.where, execution.plan_inputs());
  });
}

}  // namespace hermod::query
