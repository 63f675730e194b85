// The workload's rebuilds, indexes, refreshes and rollbacks.

#include "base/error.h"
#include "simulation/workload.h"

namespace hermod::simulation {
namespace {

const table::CheckRunning kNeverStops = [] {};

table::QueryRunner query_of(const std::vector<fakes::Row>& rows) {
  return [&rows](const table::TableDefinition& /*definition*/, const table::RowSink& sink,
                 const table::CheckRunning& /*check*/) {
    for (const fakes::Row& row : rows) {
      hermod::Batch batch{.row_count = 1};
      for (const Value& value : row) {
        batch.columns.push_back(Vector::repeated(value, 1));
      }
      sink(std::vector<ColumnId>{kId, kCount, kTag, kNote}, batch);
    }
  };
}

void switch_to(const std::vector<fakes::Row>& rows, TableModel& table) {
  if (std::exchange(table.is_refreshed, true)) {
    table.previous_rows = table.rows;
  }
  table.rows.clear();
  for (const fakes::Row& row : rows) {
    table.rows.emplace(row[kId].slot(), row);
  }
}

/// A state that disagrees on whether there was a generation to go back to gets a fact that no
/// database has.
void roll_back(Model& model, TableModel& table, bool was_possible) {
  if (table.previous_rows.has_value() != was_possible) {
    model.views.insert("that marks a lost or invented generation");
  } else if (was_possible) {
    table.rows = *std::exchange(table.previous_rows, std::nullopt);
  }
}

}  // namespace

void Workload::rebuild(const Target& target) {
  if (target.table.definition()->tiering) {
    run_job([&] { target.table.rebuild(kNeverStops); });
  }
}

void Workload::toggle_index(const Target& target) {
  if (target.table.definition()->indexes.empty()) {
    run_job([&] { target.table.create_index({"i", {{kTag}}, {kId, kCount}}, kNeverStops); });
  } else {
    run_job([&] { target.table.drop_index("i"); });
  }
}

void Workload::refresh(const Target& target) {
  table::Table& table = target.table;
  if (table.definition()->query.empty()) {
    return;
  }
  const auto run_on_table = [&](const std::function<void()>& statement,
                                const std::function<void(Model&, TableModel&)>& effect) {
    run_statement(statement, [&](Model& model) {
      if (const auto found = model.tables.find(table.name()); found != model.tables.end()) {
        effect(model, found->second);
      }
    });
  };

  if (below(3) == 0) {
    bool was_possible = true;
    const auto attempt = [&] {
      try {
        table.roll_back();
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kBadRequest) {
          throw;
        }
        was_possible = false;
      }
    };
    run_on_table(attempt,
                 [&](Model& model, TableModel& own) { roll_back(model, own, was_possible); });
    return;
  }
  std::vector<fakes::Row> rows;
  for (std::int64_t id = below(5); id > 0; --id) {
    rows.push_back({Value::bigint(id), Value::bigint(below(100)), Value::string("a"),
                    Value::string("refreshed", Type::kText)});
  }
  run_on_table([&] { table.refresh(query_of(rows), kNeverStops); },
               [&](Model& /*model*/, TableModel& own) { switch_to(rows, own); });
}

}  // namespace hermod::simulation
