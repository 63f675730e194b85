#include "query/statement/permission.h"

#include <variant>

#include "base/error.h"

namespace hermod::query {
namespace {

template <typename... Kinds>
bool is_any_of(const sql::Statement& statement) {
  return (std::holds_alternative<Kinds>(statement) || ...);
}

Access access_needed(const sql::Statement& statement) {
  if (returns_rows(statement)) {
    return Access::kRead;
  }
  if (const auto* maintain = std::get_if<sql::MaintainTable>(&statement)) {
    const bool publishes = maintain->action == sql::TableAction::kCommit ||
                           maintain->action == sql::TableAction::kFlush;
    return publishes ? Access::kWrite : Access::kAdmin;
  }
  const bool writes = is_any_of<sql::Insert, sql::Update, sql::Delete, sql::CreateTable>(statement);
  return writes ? Access::kWrite : Access::kAdmin;
}

/// Whether it touches nothing but the tables and views that it names. The names of indexes
/// belong to the whole server.
bool keeps_to_its_tables(const sql::Statement& statement) {
  if (const auto* drop = std::get_if<sql::Drop>(&statement)) {
    return drop->kind != sql::ObjectKind::kSource && drop->kind != sql::ObjectKind::kIndex;
  }
  return access_needed(statement) != Access::kAdmin ||
         is_any_of<sql::CreateView, sql::AddColumn, sql::SetTableOptions, sql::MaintainTable>(
             statement);
}

}  // namespace

bool returns_rows(const sql::Statement& statement) {
  return is_any_of<sql::Query, sql::Explain, sql::ShowTables, sql::Describe, sql::ShowCreate>(
      statement);
}

void require_permission(const sql::Statement& statement, Access granted, const TableScope& scope) {
  if (const Access needed = access_needed(statement); needed > granted) {
    fail(ErrorCode::kForbidden, "this statement needs {} access, and the request may only {}",
         needed == Access::kAdmin ? "admin" : "write",
         granted == Access::kRead ? "read: it is a GET, or its token's role is read"
                                  : "read and write");
  }
  if (!keeps_to_its_tables(statement)) {
    scope.require_unlimited("this statement");
  }
  if (const auto* table = std::get_if<sql::CreateTable>(&statement)) {
    scope.require(table->name.text);
  }
  if (const auto* view = std::get_if<sql::CreateView>(&statement)) {
    scope.require(view->name.text);
  }
}

}  // namespace hermod::query
