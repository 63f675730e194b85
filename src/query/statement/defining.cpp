// CREATE, ALTER and DROP.

#include "base/conversion.h"
#include "base/error.h"
#include "ingest/limits.h"
#include "query/statement/derived_table.h"
#include "query/statement/statements.h"
#include "query/statement/table_definition.h"
#include "sql/names.h"
#include "sql/printer.h"

namespace hermod::query {
namespace {

[[noreturn]] void fail_taken(const sql::Name& name, std::string_view kind,
                             std::string_view spelling) {
  fail_at(name.position, ErrorCode::kAlreadyExists,
          "there is already a {} {}; drop it, or choose another name", kind,
          quoted_excerpt(spelling));
}

[[noreturn]] void fail_taken(const sql::Name& name, const Catalog& catalog) {
  const std::string spelling = catalog.spelling_of(name);
  fail_taken(name, catalog.view_text(spelling) ? "view" : "table", spelling);
}

/// A refresh that comes by schedule runs for no request, and so may read every table.
void require_scope_for(std::span<const sql::Option> options, const Execution& execution) {
  for (const sql::Option& option : options) {
    if (option.name.text == "refresh_every") {
      execution.services.scope.require_unlimited("the option refresh_every");
    }
  }
}

bool has_source(const ingest::Sources& sources, const sql::Name& name) {
  return sql::find_name(name, sources.names()).has_value();
}

void drop_table(const sql::Drop& drop, Execution& execution) {
  if (drop.if_exists && !execution.catalog.find(drop.name)) {
    return;
  }
  const std::string name = execution.catalog.user_table(drop.name)->name();
  const std::vector<std::string> sources = execution.services.sources.names_writing_to(name);
  if (!sources.empty()) {
    fail_at(drop.name.position, ErrorCode::kBadRequest,
            "a source still writes to {}; run DROP SOURCE {} first", quoted_excerpt(name),
            sql::quote_name(sources[0]));
  }
  execution.database().drop_table(name);
}

void drop_view(const sql::Drop& drop, Execution& execution) {
  if (drop.if_exists && !execution.catalog.find(drop.name)) {
    return;
  }
  const std::string name = execution.catalog.spelling_of(drop.name);
  if (!execution.database().drop_object(table::ObjectKind::kView, name)) {
    fail_at(drop.name.position, ErrorCode::kBadRequest, "{} is a table, not a view",
            quoted_excerpt(name));
  }
}

void drop_source(const sql::Drop& drop, Execution& execution) {
  ingest::Sources& sources = execution.services.sources;
  if (!drop.if_exists || has_source(sources, drop.name)) {
    sources.drop(source_spelling(drop.name, sources));
  }
}

}  // namespace

void require_user_name(const sql::Name& name) {
  if (name.text.empty() || name.text.starts_with('_')) {
    fail_at(name.position, ErrorCode::kBadRequest,
            "a name cannot be empty or start with '_', which is kept for system tables");
  }
}

void run(const sql::CreateTable& create, Execution& execution) {
  require_user_name(create.name);
  require_scope_for(create.options, execution);
  if (execution.catalog.find(create.name)) {
    if (!create.if_not_exists) {
      fail_taken(create.name, execution.catalog);
    }
  } else if (create.query != nullptr) {
    execution.catalog.expect_stored_query();
    create_derived_table(create, execution);
  } else {
    execution.database().create_table(definition_of(create), create.if_not_exists
                                                                 ? table::IfExists::kKeep
                                                                 : table::IfExists::kFail);
  }
}

void run(const sql::CreateView& create, Execution& execution) {
  require_user_name(create.name);
  Catalog& catalog = execution.catalog;
  const std::optional<std::string> existing = catalog.find(create.name);
  if (existing && create.if_not_exists) {
    return;
  }
  if (existing && !(create.or_replace && catalog.view_text(*existing))) {
    fail_taken(create.name, catalog);
  }
  catalog.forbid_view(existing.value_or(create.name.text));
  catalog.expect_stored_query();
  const Plan proof_that_it_binds(*create.query, execution.plan_inputs());
  if (existing) {
    execution.database().replace_object(table::ObjectKind::kView, *existing, create.query_text);
  } else {
    execution.database().create_object(table::ObjectKind::kView, create.name.text,
                                       create.query_text);
  }
}

void run(const sql::CreateSource& create, Execution& execution) {
  ingest::Sources& sources = execution.services.sources;
  require_user_name(create.name);
  require_user_name(create.table);
  if (has_source(sources, create.name)) {
    if (create.if_not_exists) {
      return;
    }
    fail_taken(create.name, "source", source_spelling(create.name, sources));
  }
  const std::string table = execution.catalog.find(create.table)
                                ? execution.catalog.user_table(create.table)->name()
                                : create.table.text;
  ingest::Settings settings;
  for (const sql::Option& option : create.options) {
    settings.emplace_back(option.name.text, option.value);
  }
  sources.create(create.name.text, table, settings);
}

void run(const sql::Drop& drop, Execution& execution) {
  switch (drop.kind) {
    case sql::ObjectKind::kTable:
      return drop_table(drop, execution);
    case sql::ObjectKind::kView:
      return drop_view(drop, execution);
    case sql::ObjectKind::kSource:
      return drop_source(drop, execution);
    case sql::ObjectKind::kIndex:
      return drop_index(drop, execution);
  }
}

void run(const sql::AddColumn& add, Execution& execution) {
  const table::TablePtr table = execution.catalog.user_table(add.table);
  const std::vector<std::string> names = column_names_of(*table->schema());
  if (const std::optional<std::size_t> index = sql::find_name(add.column.name, names)) {
    if (add.if_not_exists) {
      return;
    }
    fail_at(add.column.name.position, ErrorCode::kAlreadyExists,
            "the table already has a column {}", quoted_excerpt(names[*index]));
  }
  if (names.size() >= ingest::kMaxColumns) {
    fail(ErrorCode::kLimitExceeded, "a table may have at most {} columns", ingest::kMaxColumns);
  }
  if (add.column.not_null) {
    fail_at(
        add.column.name.position, ErrorCode::kBadRequest,
        "an added column cannot be NOT NULL, since the rows already stored have no value for it");
  }
  table->add_column(column_of(add.column));
}

void run(const sql::SetTableOptions& set, Execution& execution) {
  const table::TablePtr table = execution.catalog.user_table(set.table);
  require_scope_for(set.options, execution);
  table->change_options(
      [&](const table::TableDefinition& latest) { return changed_options(latest, set.options); });
}

}  // namespace hermod::query
