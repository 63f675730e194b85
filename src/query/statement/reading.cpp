// The statements that return rows.

#include <algorithm>

#include "query/statement/computed_table.h"
#include "query/statement/definition_sql.h"
#include "query/statement/statements.h"

namespace hermod::query {
namespace {

class DiscardingSink final : public ResultSink {
 public:
  void begin(std::span<const ResultColumn> /*columns*/) override {}
  void add(const Batch& /*rows*/) override {}
};

void send_lines(std::string column, const std::vector<std::string>& lines, ResultSink& sink) {
  ComputedTableBuilder out({{std::move(column), Type::kVarchar}});
  for (const std::string& line : lines) {
    out.add_row({text_value(line)});
  }
  send(std::move(out).finish(), sink);
}

ComputedTable description_of(std::span<const ColumnDef> columns, std::span<const ColumnId> key) {
  ComputedTableBuilder out({{"column_name", Type::kVarchar},
                            {"column_type", Type::kVarchar},
                            {"nullable", Type::kBoolean},
                            {"primary_key", Type::kBoolean}});
  for (ColumnId id = 0; id < columns.size(); ++id) {
    const bool is_key = std::count(key.begin(), key.end(), id) > 0;
    out.add_row({text_value(columns[id].name), text_value(name_of(columns[id].type)),
                 Value::boolean(!columns[id].not_null && !is_key), Value::boolean(is_key)});
  }
  return std::move(out).finish();
}

void describe_query(const sql::Query& query, Execution& execution) {
  const Plan plan(query, execution.plan_inputs());
  std::vector<ColumnDef> columns;
  for (const ResultColumn& column : plan.columns()) {
    columns.push_back({column.name, column.type});
  }
  send(description_of(columns, {}), execution.sink);
}

}  // namespace

void run(const sql::Query& query, Execution& execution) {
  Plan(query, execution.plan_inputs()).run(execution.sink);
}

void run(const sql::Explain& explain, Execution& execution) {
  Plan plan(explain.query, execution.plan_inputs());
  if (explain.analyze) {
    DiscardingSink nowhere;
    plan.run(nowhere);
  }
  send_lines("plan", plan.explain(), execution.sink);
}

void run(const sql::ShowTables& /*show*/, Execution& execution) {
  std::vector<std::string> names = execution.services.table_names();
  std::erase(names, table::kRejectsTable);
  for (table::StoredObject& view : execution.services.views()) {
    names.push_back(std::move(view.name));
  }
  std::sort(names.begin(), names.end());
  send_lines("name", names, execution.sink);
}

void run(const sql::Describe& describe, Execution& execution) {
  if (describe.query != nullptr) {
    describe_query(*describe.query, execution);
    return;
  }
  const Relation relation = execution.catalog.resolve(describe.table);
  if (const auto* stored = std::get_if<StoredTable>(&relation)) {
    const Schema& schema = stored->snapshot->schema();
    send(description_of(schema.columns(), schema.primary_key), execution.sink);
    return;
  }
  sql::Select all{.items = {{.expression = {.kind = sql::ExprKind::kStar}}},
                  .from = {{.name = describe.table}}};
  describe_query({.selects = {std::move(all)}}, execution);
}

void run(const sql::ShowCreate& show, Execution& execution) {
  const std::string spelling = execution.catalog.spelling_of(show.table);
  if (const std::optional<std::string> query = execution.catalog.view_text(spelling)) {
    send_lines("sql", {create_view_sql(spelling, *query)}, execution.sink);
    return;
  }
  const table::SnapshotPtr snapshot = execution.catalog.stored_table(show.table)->snapshot();
  send_lines("sql", {create_table_sql(*snapshot->definition)}, execution.sink);
}

}  // namespace hermod::query
