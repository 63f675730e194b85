#pragma once

#include <cstdint>

#include "cluster/table/services.h"
#include "table/table.h"

// UPDATE and DELETE. Every shard is brought to the end of its log and held still; the statement
// runs on this node, over all of them; and each then makes and publishes its part of the change. If
// some cannot, the error says which have it.
namespace hermod::cluster {

void update_rows(const TableServices& services, const TableEntry& table,
                 const table::Table::WriteMaker& make);

std::uint64_t delete_rows(const TableServices& services, const TableEntry& table,
                          const table::Table::RowChooser& choose);

}  // namespace hermod::cluster
