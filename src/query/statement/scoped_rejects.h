#pragma once

#include "query/plan/planner.h"
#include "query/statement/services.h"

namespace hermod::query {

/// A snapshot of `_rejects` in which the rows about tables outside the request's scope count as
/// deleted. Unlike a filter, that keeps them from the statement's own expressions, whose errors
/// could quote them.
table::SnapshotPtr scoped_rejects(const table::SnapshotPtr& rejects, const Services& services,
                                  NameResolver& names);

}  // namespace hermod::query
