#pragma once

#include "table/dropped_tables.h"

namespace hermod::table {

/// Replays the binlog into the tables that it names, and makes their rows visible. Opens no other
/// table, and needs no free space.
void recover(Environment& environment, OpenTables& tables, DroppedTables& dropped);

}  // namespace hermod::table
