#pragma once

#include <string_view>

#include "table/dropped_tables.h"

namespace hermod::table {

/// See Database::backup(). Segments are linked, so only the catalog and the binlog take space.
void make_backup(Environment& environment, DroppedTables& dropped, std::string_view name);

}  // namespace hermod::table
