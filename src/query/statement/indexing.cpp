// CREATE INDEX and DROP INDEX.

#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "query/statement/statements.h"
#include "query/statement/table_definition.h"
#include "sql/names.h"

namespace hermod::query {
namespace {

/// Every index of every table. They share one set of names.
struct Indexes {
  explicit Indexes(const Services& services) {
    for (const std::string& table_name : services.table_names()) {
      const table::TablePtr table = services.database.find_table(table_name);
      if (table == nullptr) {
        continue;
      }
      const table::DefinitionPtr definition = table->definition();
      for (const index::CoveringIndex& index : definition->indexes) {
        names.push_back(index.name);
        tables.push_back(table_name);
      }
    }
  }

  std::vector<std::string> names;
  /// By name, so that idle tables can close again.
  std::vector<std::string> tables;
};

index::CoveringIndex index_of(const sql::CreateIndex& create, const Schema& schema) {
  std::vector<sql::Name> names;
  for (const sql::SortKey& key : create.keys) {
    names.push_back(key.column);
  }
  names.insert(names.end(), create.included.begin(), create.included.end());
  const std::vector<ColumnId> ids = columns_named(names, schema);

  index::CoveringIndex index{.name = create.name.text};
  for (std::size_t place = 0; place < ids.size(); ++place) {
    if (place < create.keys.size()) {
      index.keys.push_back({ids[place], create.keys[place].descending});
    } else {
      index.included.push_back(ids[place]);
    }
  }
  return index;
}

}  // namespace

void run(const sql::CreateIndex& create, Execution& execution) {
  require_user_name(create.name);
  const table::TablePtr table = execution.catalog.user_table(create.table);
  const Indexes known(execution.services);
  if (const std::optional<std::size_t> taken = sql::find_name(create.name, known.names)) {
    if (create.if_not_exists) {
      return;
    }
    fail_at(create.name.position, ErrorCode::kAlreadyExists,
            "there is already an index {} on {}; drop it, or choose another name",
            quoted_excerpt(known.names[*taken]), quoted_excerpt(known.tables[*taken]));
  }
  table->create_index(index_of(create, *table->schema()), execution.cancellation_check());
}

void drop_index(const sql::Drop& drop, Execution& execution) {
  const Indexes known(execution.services);
  if (const std::optional<std::size_t> found = sql::find_name(drop.name, known.names)) {
    execution.database().table(known.tables[*found])->drop_index(known.names[*found]);
  } else if (!drop.if_exists) {
    fail_at(drop.name.position, ErrorCode::kNotFound, "there is no index {}{}",
            quoted_excerpt(drop.name.text), suggestion_for(drop.name.text, known.names));
  }
}

}  // namespace hermod::query
