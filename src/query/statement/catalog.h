#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/plan/planner.h"
#include "query/statement/services.h"

namespace hermod::query {

/// What the names of tables, views and system tables mean to one statement. It finds nothing
/// outside the request's scope, and so statements must look every name up here.
class Catalog final : public NameResolver {
 public:
  /// With no context, or under plan=plain, a query reads the segments of other nodes itself.
  explicit Catalog(const Services& services, QueryContext* context = nullptr)
      : services_(services), context_(context) {}

  Relation resolve(const sql::Name& name) override;

  /// How the catalog spells the name, if it has it.
  std::optional<std::string> find(const sql::Name& name) const;
  /// The same, but throws kUnknownTable, suggesting the nearest name.
  std::string spelling_of(const sql::Name& name) const;
  /// Refuses a view or a computed system table.
  table::TablePtr stored_table(const sql::Name& name) const;
  /// Refuses `_rejects` too.
  table::TablePtr user_table(const sql::Name& name) const;
  /// The query of the view that is spelt exactly so.
  std::optional<std::string> view_text(std::string_view spelling) const;

  /// From now on, the table is read at this snapshot.
  void pin(table::SnapshotPtr snapshot) { pinned_.push_back({std::move(snapshot)}); }
  /// From now on, to use this view is an error: it is the one being replaced.
  void forbid_view(std::string spelling) { forbidden_view_ = std::move(spelling); }
  /// For a query that will be stored. Others may run it with a wider scope, which would show them
  /// more of the system tables; so from now on a limited scope may not use those.
  void expect_stored_query() { is_for_stored_query_ = true; }

 private:
  std::vector<std::string> all_names() const;
  std::optional<StoredTable> pinned(const std::string& spelling);
  std::optional<StoredTable> open(const std::string& spelling) const;
  std::optional<Relation> resolve_exactly(const std::string& spelling);
  [[noreturn]] void fail_unknown(const sql::Name& name) const;

  const Services& services_;
  QueryContext* const context_;
  /// However a statement spells a table, it sees one snapshot of it.
  std::vector<StoredTable> pinned_;
  std::optional<std::string> forbidden_view_;
  bool is_for_stored_query_ = false;
};

}  // namespace hermod::query
