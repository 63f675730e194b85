#include "query/statement/catalog.h"

#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "query/fanout/network.h"
#include "query/statement/scoped_rejects.h"
#include "query/statement/system_tables.h"
#include "sql/names.h"
#include "sql/parser.h"

namespace hermod::query {

Relation Catalog::resolve(const sql::Name& name) {
  std::optional<Relation> relation = resolve_exactly(name.text);
  if (!relation) {
    relation = resolve_exactly(spelling_of(name));
  }
  if (!relation) {
    fail_unknown(name);
  }
  return std::move(*relation);
}

std::optional<StoredTable> Catalog::open(const std::string& spelling) const {
  // A token that is limited to some tables has `_rejects` filtered here.
  if (services_.network != nullptr && context_ != nullptr && !context_->is_plain() &&
      services_.scope.contains(spelling)) {
    return services_.network->pin(spelling, [this] { context_->check_running(); });
  }
  const table::TablePtr table = services_.database.find_table(spelling);
  return table != nullptr ? std::optional(StoredTable{table->snapshot()}) : std::nullopt;
}

std::optional<StoredTable> Catalog::pinned(const std::string& spelling) {
  for (const StoredTable& table : pinned_) {
    if (table.snapshot->definition->name == spelling) {
      return table;
    }
  }
  std::optional<StoredTable> table = open(spelling);
  if (table) {
    pinned_.push_back(*table);
  }
  return table;
}

std::optional<Relation> Catalog::resolve_exactly(const std::string& spelling) {
  if (!services_.scope.contains(spelling)) {
    if (is_for_stored_query_ && spelling.starts_with('_')) {
      services_.scope.require_unlimited("a view or table made from a system table");
    }
    if (spelling == table::kRejectsTable) {
      return StoredTable{scoped_rejects(pinned(spelling)->snapshot, services_, *this)};
    }
    return compute_system_table(spelling, services_);
  }
  if (std::optional<StoredTable> table = pinned(spelling)) {
    return std::move(*table);
  }
  if (spelling == forbidden_view_) {
    fail(ErrorCode::kBadRequest, "the view {} would be defined by itself",
         quoted_excerpt(spelling));
  }
  if (const std::optional<std::string> text = view_text(spelling)) {
    return View{std::make_shared<const sql::Query>(sql::parse_query(*text))};
  }
  return compute_system_table(spelling, services_);
}

std::optional<std::string> Catalog::find(const sql::Name& name) const {
  if (services_.scope.contains(name.text) && services_.database.find_table(name.text) != nullptr) {
    return name.text;
  }
  const std::vector<std::string> names = all_names();
  const std::optional<std::size_t> index = sql::find_name(name, names);
  return index ? std::optional(names[*index]) : std::nullopt;
}

std::string Catalog::spelling_of(const sql::Name& name) const {
  std::optional<std::string> spelling = find(name);
  if (!spelling) {
    fail_unknown(name);
  }
  return std::move(*spelling);
}

table::TablePtr Catalog::stored_table(const sql::Name& name) const {
  const std::string spelling = spelling_of(name);
  services_.scope.require(spelling);
  table::TablePtr table = services_.database.find_table(spelling);
  if (table != nullptr) {
    return table;
  }
  if (view_text(spelling)) {
    fail_at(name.position, ErrorCode::kBadRequest, "{} is a view, and this statement needs a table",
            quoted_excerpt(spelling));
  }
  if (spelling.starts_with('_')) {
    fail_at(name.position, ErrorCode::kBadRequest, "the system table {} can only be read",
            spelling);
  }
  fail_unknown(name);
}

table::TablePtr Catalog::user_table(const sql::Name& name) const {
  table::TablePtr table = stored_table(name);
  if (table->name() == table::kRejectsTable) {
    fail_at(name.position, ErrorCode::kBadRequest,
            "the system table {0} can only be read, or emptied by DELETE FROM {0}", table->name());
  }
  return table;
}

std::optional<std::string> Catalog::view_text(std::string_view spelling) const {
  auto view = services_.database.find_object(table::ObjectKind::kView, spelling);
  return view ? std::optional(std::move(view->text)) : std::nullopt;
}

std::vector<std::string> Catalog::all_names() const {
  std::vector<std::string> names = services_.table_names();
  if (services_.scope.is_limited()) {
    names.emplace_back(table::kRejectsTable);
  }
  for (table::StoredObject& view : services_.views()) {
    names.push_back(std::move(view.name));
  }
  const std::vector<std::string> system = system_table_names();
  names.insert(names.end(), system.begin(), system.end());
  return names;
}

void Catalog::fail_unknown(const sql::Name& name) const {
  services_.scope.require(name.text);
  const std::string suggestion = suggestion_for(name.text, all_names());
  fail_at(name.position, ErrorCode::kUnknownTable, "there is no table {}{}",
          quoted_excerpt(name.text), suggestion.empty() ? "; SHOW TABLES lists them" : suggestion);
}

}  // namespace hermod::query
