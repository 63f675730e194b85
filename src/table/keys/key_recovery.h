#pragma once

#include "table/catalog/catalog.h"
#include "table/query_runner.h"
#include "table/snapshot.h"

namespace hermod::table {

/// Gives the catalog the key of each live row, for a table that has none there. It reads the key
/// columns alone, in bounded memory.
void recover_keys(Catalog& catalog, TableId table, const Snapshot& snapshot,
                  const CheckRunning& check);

}  // namespace hermod::table
