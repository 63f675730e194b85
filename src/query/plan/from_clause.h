#pragma once

#include <span>

#include "query/plan/bound_rows.h"
#include "query/plan/statement_binder.h"
#include "sql/query.h"

namespace hermod::query {

/// The rows of FROM with its joins; without a FROM, one row of no columns.
BoundRows bind_from(const sql::Select& select, StatementBinder& binder,
                    const Surroundings& surroundings);

/// Renames the leading columns.
void rename_columns(BoundRows& rows, std::span<const sql::Name> names);

}  // namespace hermod::query
