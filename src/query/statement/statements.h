#pragma once

#include <cstdint>

#include "query/plan/planner.h"
#include "query/statement/catalog.h"
#include "query/statement/services.h"
#include "sql/statement.h"

namespace hermod::query {

/// One statement as it runs.
struct Execution {
  const Services& services;
  Catalog& catalog;
  QueryContext& context;
  Timestamp now = 0;
  /// Only statements that return rows touch it.
  ResultSink& sink;
  std::uint64_t rows_changed = 0;

  table::Store& database() const { return services.database; }
  PlanInputs plan_inputs() const { return {catalog, context, now}; }
  /// For a job that KILL QUERY or the client's leaving ends, but not the time-out.
  table::CheckRunning cancellation_check() const {
    return [&running = context] { running.check_not_cancelled(); };
  }
};

// reading.cpp: the statements that return rows.
void run(const sql::Query& query, Execution& execution);
void run(const sql::Explain& explain, Execution& execution);
void run(const sql::ShowTables& show, Execution& execution);
void run(const sql::Describe& describe, Execution& execution);
void run(const sql::ShowCreate& show, Execution& execution);

// writing.cpp
void run(const sql::Insert& insert, Execution& execution);
void run(const sql::Update& update, Execution& execution);
void run(const sql::Delete& deletion, Execution& execution);

// defining.cpp
void run(const sql::CreateTable& create, Execution& execution);
void run(const sql::CreateView& create, Execution& execution);
void run(const sql::CreateSource& create, Execution& execution);
void run(const sql::Drop& drop, Execution& execution);
void run(const sql::AddColumn& add, Execution& execution);
void run(const sql::SetTableOptions& set, Execution& execution);

// indexing.cpp
void run(const sql::CreateIndex& create, Execution& execution);
void drop_index(const sql::Drop& drop, Execution& execution);

// operating.cpp
void run(const sql::PauseSource& pause, Execution& execution);
void run(const sql::ResumeSource& resume, Execution& execution);
void run(const sql::MaintainTable& maintain, Execution& execution);
void run(const sql::KillQuery& kill, Execution& execution);
void run(const sql::Backup& backup, Execution& execution);
void run(const sql::Attach& attach, Execution& execution);

/// Refuses a name that a new table, view, source or index cannot have.
void require_user_name(const sql::Name& name);

/// How a source spells the name; the name as written if there is no such source.
std::string source_spelling(const sql::Name& name, const ingest::Sources& sources);

}  // namespace hermod::query
