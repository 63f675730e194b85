#include "simulation/workload.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <array>
#include <numeric>

#include "base/error.h"

namespace hermod::simulation {
namespace {

using table::RowOperation;
using Outcome = table::WriteResult::Outcome;

/// Few, so that writes meet on them.
constexpr int kKeys = 24;

table::TableDefinition definition_of(const std::string& name) {
  auto schema = std::make_shared<Schema>();
  schema->add({.name = "id", .type = Type::kBigint});
  schema->add({.name = "count", .type = Type::kBigint});
  schema->add({.name = "tag", .type = Type::kVarchar});
  schema->add({.name = "note", .type = Type::kText});
  table::TableDefinition definition{.name = name, .schema = schema};
  if (name != "log") {
    schema->primary_key = {kId};
  }
  if (name != "counters") {
    definition.partitioning = {table::Partitioning::Unit::kValue, kTag};
  }
  if (name == "entities") {
    definition.order = {{.column = kCount, .descending = true}};
    definition.shards = 2;
  }
  if (name != "counters") {
    definition.tiering = {{.column = kCount, .descending = true}, 2};
    definition.options.rebuild_every = std::chrono::minutes(1);
  }
  if (name == "log") {
    definition.query = "what the workload gives";
  }
  return definition;
}

std::optional<std::int64_t> stored_offset(table::Table& table, std::uint64_t source) {
  const std::vector<table::SourcePosition> positions = table.positions(source);
  return positions.empty() ? std::nullopt : std::optional(positions.front().next_offset);
}

table::Write write_of(table::Table& table, std::uint64_t source, const Batch& batch) {
  table::Write write{.decoded_against = table.schema(), .idempotency_key = batch.idempotency_key};
  std::vector<fakes::Row> values;
  std::vector<fakes::Row> increments;
  for (const Change& change : batch.changes) {
    values.push_back(change.values);
    write.operations.push_back(change.operation);
    const bool is_patch = change.operation == RowOperation::kPatch;
    increments.push_back({Value(), is_patch ? Value::bigint(change.increment) : Value()});
  }
  write.rows = fakes::doclist_of(values);
  write.increments = fakes::doclist_of(increments);
  write.rejects.resize(batch.rejects, {"origin", "reason", "raw"});
  if (batch.next_offset) {
    write.advances = {
        {stored_offset(table, source), {.source = source, .next_offset = *batch.next_offset}}};
  }
  return write;
}

/// Applies an effect to a table in the states that have it.
Expectation::Effect on_table(std::string name, std::function<void(TableModel&)> effect) {
  return [name = std::move(name), effect = std::move(effect)](Model& model) {
    if (const auto found = model.tables.find(name); found != model.tables.end()) {
      effect(found->second);
    }
  };
}

}  // namespace

std::string Workload::any_table_name() {
  return kTableNames[below(kTableNames.size())];
}

void Workload::use_storage(table::Database& database) {
  has_storage_ = true;
  expectation_.mark();
  // Only the positions of real sources are adopted.
  for (const char* name : kTableNames) {
    if (source_of(database, name) == kSource) {
      database.create_object(table::ObjectKind::kSource, name, "");
    }
  }
}

void Workload::step(table::Database& database) {
  struct Choice {
    int weight;
    void (Workload::*action)(const Target&);
  };
  static constexpr std::array kChoices = {
      Choice{44, &Workload::write},       Choice{6, &Workload::resend},
      Choice{10, &Workload::commit},      Choice{12, &Workload::flush},
      Choice{4, &Workload::optimize},     Choice{10, &Workload::let_time_pass},
      Choice{4, &Workload::delete_some},  Choice{4, &Workload::update},
      Choice{2, &Workload::add_column},   Choice{2, &Workload::toggle_view},
      Choice{2, &Workload::drop},         Choice{4, &Workload::rebuild},
      Choice{2, &Workload::toggle_index}, Choice{9, &Workload::refresh},
  };
  const std::string name = any_table_name();
  const table::TablePtr table = database.find_table(name);
  if (table == nullptr) {
    create(database, name);
    return;
  }
  if (has_storage_ && below(8) == 0) {
    offload({database, *table});
    return;
  }
  const auto add_weight = [](int sum, const Choice& choice) { return sum + choice.weight; };
  std::int64_t lot = below(std::accumulate(kChoices.begin(), kChoices.end(), 0, add_weight));
  for (const Choice& choice : kChoices) {
    lot -= choice.weight;
    if (lot < 0) {
      (this->*choice.action)({database, *table});
      return;
    }
  }
}

table::SnapshotPtr Workload::drop_under_a_query(table::Database& database) {
  const table::TablePtr table = database.find_table(any_table_name());
  if (table == nullptr) {
    return nullptr;
  }
  table::SnapshotPtr snapshot = table->snapshot();
  drop({database, *table});
  return snapshot;
}

void Workload::race_with_job(table::Database& database) {
  if (!is_in_job_ || below(3) != 0) {
    return;
  }
  try {
    if (const table::TablePtr table = database.find_table(any_table_name())) {
      write({database, *table});
      table->commit();
    }
  } catch (const Error& error) {
    // Another thread's failure is not the job's.
    if (error.code() != ErrorCode::kIo && error.code() != ErrorCode::kDiskFull &&
        error.code() != ErrorCode::kUnavailable) {
      throw;
    }
  }
}

void Workload::run_job(const std::function<void()>& job) {
  is_in_job_ = true;
  const absl::Cleanup ended = [this] { is_in_job_ = false; };
  job();
}

void Workload::run_statement(const std::function<void()>& statement,
                             const Expectation::Effect& effect) {
  try {
    statement();
  } catch (const Error&) {
    expectation_.failed(effect);
    throw;
  }
  expectation_.succeeded(effect);
}

void Workload::create(table::Database& database, const std::string& name) {
  table::TableDefinition definition = definition_of(name);
  if (has_storage_ && below(2) == 0) {
    definition.options.offload_after = std::chrono::seconds(below(60));
  }
  run_statement([&] { database.create_table(definition); },
                [&](Model& model) { model.tables[name] = {.has_key = definition.has_key()}; });
}

void Workload::write(const Target& target) {
  constexpr std::array kOperations = {RowOperation::kReplace, RowOperation::kPatch,
                                      RowOperation::kPatch, RowOperation::kDelete};
  table::Table& table = target.table;
  const bool has_key = !table.schema()->primary_key.empty();
  Batch batch{.table = table.name(), .rejects = below(6) == 0 ? 2 : 0};
  for (std::int64_t count = below(6); count > 0; --count) {
    const RowOperation operation = has_key ? kOperations[below(4)] : RowOperation::kReplace;
    const Value note = Value::string(fmt::format("note {}", below(1000)), Type::kText);
    batch.changes.push_back(
        {operation,
         {Value::bigint(below(kKeys)),
          operation == RowOperation::kReplace ? Value::bigint(below(100)) : Value(),
          below(3) == 0 ? Value() : Value::string(below(2) == 0 ? "a" : "b"),
          below(2) == 0 ? Value() : note},
         1 + below(9)});
  }
  if (const std::int64_t origin = below(3); origin == 0) {
    batch.idempotency_key = std::to_string(random_());
    resendable_.push_back(batch);
  } else if (origin == 1) {
    const std::uint64_t source = source_of(target.database, batch.table);
    batch.next_offset = stored_offset(table, source).value_or(0) + 1 + below(9);
  }
  send(target, batch);
}

void Workload::resend(const Target& target) {
  if (resendable_.empty()) {
    return;
  }
  const std::int64_t age = below(std::min<std::size_t>(resendable_.size(), 6));
  const Batch batch = resendable_[resendable_.size() - 1 - age];
  if (const table::TablePtr table = target.database.find_table(batch.table)) {
    send({target.database, *table}, batch);
  }
}

void Workload::send(const Target& target, const Batch& batch) {
  const std::uint64_t source = source_of(target.database, batch.table);
  Outcome outcome{};
  try {
    outcome = target.table.write(write_of(target.table, source, batch)).outcome;
  } catch (const Error&) {
    expectation_.failed_to_write(batch);
    throw;
  }
  if (outcome == Outcome::kWritten) {
    expectation_.wrote(batch);
  } else {
    // The model knows the key too, or else it now has rows that the database lacks.
    expectation_.succeeded([&](Model& model) { model.apply(batch); });
  }
}

void Workload::update(const Target& target) {
  table::Table& table = target.table;
  if (table.schema()->primary_key.empty()) {
    return;
  }
  const std::int64_t least = below(100);
  const auto change = [least](fakes::Row& row) {
    const bool matches = row[kCount].slot() >= least;
    row[kCount] = Value::bigint(row[kCount].slot() / (matches ? 2 : 1));
    return matches;
  };
  const auto make_write = [&](const table::SnapshotPtr& snapshot) {
    std::vector<fakes::Row> changed;
    for (fakes::Row& row : fakes::rows_of(*snapshot)) {
      if (change(row)) {
        changed.push_back(row);
      }
    }
    return table::Write{.rows = fakes::doclist_of(changed)};
  };
  run_statement([&] { table.update(make_write); }, on_table(table.name(), [&](TableModel& model) {
                  for (auto& [id, row] : model.rows) {
                    change(row);
                  }
                }));
}

void Workload::delete_some(const Target& target) {
  table::Table& table = target.table;
  const auto matches = [remainder = below(3)](const fakes::Row& row) {
    return row[kCount].slot() % 3 == remainder;
  };
  run_statement([&] { table.delete_rows(fakes::rows_where(matches)); },
                on_table(table.name(), [&](TableModel& model) {
                  std::erase_if(model.rows, [&](const auto& row) { return matches(row.second); });
                }));
}

void Workload::commit(const Target& target) {
  run_job([&] { target.table.commit(); });
}

void Workload::flush(const Target& target) {
  run_job([&] { target.table.flush(); });
}

void Workload::optimize(const Target& target) {
  run_job([&] { target.table.optimize(); });
}

void Workload::offload(const Target& target) {
  const std::size_t before = expectation_.mark();
  run_job([&] { target.database.offload(target.table.name()); });
  expectation_.offloaded(target.table.name(), before);
}

void Workload::let_time_pass(const Target& target) {
  clock_.advance(std::chrono::milliseconds(below(2) == 0 ? 1500 : 35'000));
  run_job([&] {
    while (target.database.run_due_job()) {
    }
  });
}

void Workload::add_column(const Target& target) {
  const ColumnDef column{.name = fmt::format("column{}", random_())};
  run_statement([&] { target.table.add_column(column); },
                on_table(target.table.name(), [](TableModel& model) { ++model.columns; }));
}

void Workload::drop(const Target& target) {
  const std::string& name = target.table.name();
  run_statement([&] { target.database.drop_table(name); },
                [&](Model& model) { model.tables.erase(name); });
}

void Workload::toggle_view(const Target& target) {
  table::Database& database = target.database;
  constexpr auto kView = table::ObjectKind::kView;
  if (database.find_object(kView, "v")) {
    run_statement([&] { database.drop_object(kView, "v"); },
                  [](Model& model) { model.views.erase("v"); });
  } else {
    run_statement([&] { database.create_object(kView, "v", "SELECT 1"); },
                  [](Model& model) { model.views.insert("v"); });
  }
}

}  // namespace hermod::simulation
