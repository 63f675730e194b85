#include "query/statement/scoped_rejects.h"

#include <string>
#include <vector>

#include "sql/parser.h"
#include "sql/printer.h"

namespace hermod::query {

table::SnapshotPtr scoped_rejects(const table::SnapshotPtr& rejects, const Services& services,
                                  NameResolver& names) {
  // No table has the empty name, which keeps the list from being empty.
  std::string visible = "''";
  for (const std::string& table : services.table_names()) {
    visible += ", " + sql::quote_string(table);
  }
  const sql::Expr is_hidden = sql::parse_expression("table_name NOT IN (" + visible + ")");
  QueryContext context;
  std::vector<index::RowSet> hidden =
      matching_rows({.text = rejects->definition->name}, {rejects}, is_hidden, {names, context});

  auto scoped = std::make_shared<table::Snapshot>(*rejects);
  for (std::size_t i = 0; i < hidden.size(); ++i) {
    table::SegmentEntry& entry = scoped->segments[i];
    hidden[i].insert(*entry.deleted);
    entry.deleted = std::make_shared<index::RowSet>(std::move(hidden[i]));
  }
  std::erase_if(scoped->segments, [](const auto& entry) { return entry.live_rows() == 0; });
  return scoped;
}

}  // namespace hermod::query
