#pragma once

#include "query/access.h"
#include "sql/statement.h"

namespace hermod::query {

/// Whether the statement only reads, and so returns rows.
bool returns_rows(const sql::Statement& statement);

/// Throws kForbidden for a kind of statement, or a new name, that the request may not use. The
/// names that a statement looks up are the Catalog's to check.
void require_permission(const sql::Statement& statement, Access granted, const TableScope& scope);

}  // namespace hermod::query
