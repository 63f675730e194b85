#pragma once

#include <optional>
#include <string>

#include "table/definition.h"

namespace hermod::table {

/// Throws kBadRequest for a table that no offline build can fill.
void check_takes_builds(const TableDefinition& table);

/// What keeps segments that were made for `built` out of the table, in words. The names of the two,
/// their options and indexes, and columns that writes have added to the table, do not.
std::optional<std::string> find_difference(const TableDefinition& built,
                                           const TableDefinition& table);

}  // namespace hermod::table
