#pragma once

#include <string>

#include "table/definition.h"

namespace hermod::app {

/// The table that a file's one CREATE TABLE describes. Errors name the file.
table::TableDefinition read_declared_table(const std::string& path);

/// Its name, and how it is tiered, as one JSON object.
std::string describe_as_json(const table::TableDefinition& definition);

}  // namespace hermod::app
