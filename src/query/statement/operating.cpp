// What an operator does to a running server.

#include "base/error.h"
#include "query/statement/derived_table.h"
#include "query/statement/statements.h"
#include "sql/names.h"

namespace hermod::query {

std::string source_spelling(const sql::Name& name, const ingest::Sources& sources) {
  const std::vector<std::string> names = sources.names();
  const std::optional<std::size_t> index = sql::find_name(name, names);
  return index ? names[*index] : name.text;
}

void run(const sql::PauseSource& pause, Execution& execution) {
  ingest::Sources& sources = execution.services.sources;
  sources.pause(source_spelling(pause.name, sources));
}

void run(const sql::ResumeSource& resume, Execution& execution) {
  ingest::Sources& sources = execution.services.sources;
  sources.resume(source_spelling(resume.name, sources));
}

void run(const sql::MaintainTable& maintain, Execution& execution) {
  const table::TablePtr table = execution.catalog.stored_table(maintain.table);
  switch (maintain.action) {
    case sql::TableAction::kCommit:
      return table->commit();
    case sql::TableAction::kFlush:
      return table->flush();
    case sql::TableAction::kOptimize:
      return table->optimize();
    case sql::TableAction::kOffload:
      return execution.services.database.offload(table->name());
    case sql::TableAction::kRebuild:
      return table->rebuild(execution.cancellation_check());
    case sql::TableAction::kRefresh:
      return refresh(*table, execution);
    case sql::TableAction::kRollback:
      return table->roll_back();
  }
}

void run(const sql::KillQuery& kill, Execution& execution) {
  if (!execution.services.running.cancel(kill.id)) {
    fail(ErrorCode::kNotFound, "no query {} is running; SELECT * FROM _queries lists them",
         kill.id);
  }
}

void run(const sql::Backup& backup, Execution& execution) {
  execution.database().backup(backup.name);
}

void run(const sql::Attach& attach, Execution& execution) {
  const table::TablePtr table = execution.catalog.user_table(attach.table);
  execution.database().attach(table->name(), attach.build, execution.cancellation_check());
}

}  // namespace hermod::query
