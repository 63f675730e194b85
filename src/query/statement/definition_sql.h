#pragma once

#include <string>
#include <string_view>

#include "table/definition.h"

namespace hermod::query {

/// Statements that make the same thing again. Inferred columns are written as declared ones.
std::string create_table_sql(const table::TableDefinition& definition);
std::string create_index_sql(const table::TableDefinition& definition,
                             const index::CoveringIndex& index);
std::string create_view_sql(std::string_view name, std::string_view query);

}  // namespace hermod::query
