#pragma once

#include "table/environment.h"
#include "table/remote/upkeep.h"

// When offload and retention run. Their jobs open a table that is closed.

namespace hermod::table {

/// For a table whose manifest has been saved.
void schedule_upkeep(Environment& environment, TableId table, const proto::Manifest& manifest);
/// At the start, for every table, without opening any.
void resume_upkeep(Environment& environment);

}  // namespace hermod::table
