#pragma once

#include "table/catalog/catalog.h"
#include "table/query_runner.h"
#include "table/snapshot.h"

namespace hermod::table {

// These read the key columns alone, in bounded memory. No write may be unflushed, or come
// meanwhile.

/// Makes the catalog's map of a table's keys anew, from the live rows.
void recover_keys(Catalog& catalog, TableId table, const Snapshot& snapshot,
                  const CheckRunning& check);

/// Points the map at the rows of the last `count` segments, in order, and marks the rows that their
/// keys had as deleted.
void take_over_keys(Catalog& catalog, TableId table, Snapshot& snapshot, std::size_t count,
                    const CheckRunning& check);

}  // namespace hermod::table
