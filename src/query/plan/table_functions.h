#pragma once

#include "query/plan/statement_binder.h"

namespace hermod::query {

/// `range(...)` or `generate_series(...)` in FROM.
BoundRows bind_table_function(const sql::TableRef& table, StatementBinder& binder,
                              const Surroundings& surroundings);

}  // namespace hermod::query
