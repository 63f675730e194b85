#pragma once

#include <vector>

#include "query/plan/bound_rows.h"
#include "query/plan/statement_binder.h"

namespace hermod::query {

// A column whose branches have no type in common becomes VARCHAR.

/// Unless they meet by name, the branches have equally many columns, which the first one names.
BoundRows combine(sql::SetOperation operation, std::vector<BoundRows> branches,
                  StatementBinder& binder);
/// `FROM a, b, c`: every column that any has, NULL in the rows of those that lack it.
BoundRows unite_by_name(std::vector<BoundRows> branches, StatementBinder& binder);

}  // namespace hermod::query
