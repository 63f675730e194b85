#pragma once

#include <span>

#include "query/plan/bound_rows.h"
#include "query/plan/statement_binder.h"
#include "sql/query.h"

namespace hermod::query {

/// WHERE, GROUP BY, HAVING, the select list, DISTINCT and ORDER BY, over the rows of FROM.
BoundRows bind_select(const sql::Select& select, BoundRows from,
                      std::span<const sql::OrderItem> order_by, StatementBinder& binder,
                      const Surroundings& surroundings);

/// Groups the rows by all of their columns. Returns the step that does so.
logical::Aggregate& keep_distinct(BoundRows& rows, StatementBinder& binder);

}  // namespace hermod::query
