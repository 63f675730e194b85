#pragma once

#include <functional>
#include <string>
#include <vector>

#include "table/table.h"

// Rows in and out of a table, with no decoder and no query engine.

namespace hermod::fakes {

/// A value for each of the first columns of a schema.
using Row = std::vector<Value>;

/// Each column takes the type of its values.
Doclist doclist_of(const std::vector<Row>& rows);

/// The live rows, segment by segment.
std::vector<Row> rows_of(const table::Snapshot& snapshot);

/// Such as "1|NULL|text".
std::string to_text(const Row& row);
/// The live rows as text, sorted.
std::vector<std::string> sorted_rows(table::Table& table);

table::Table::RowChooser rows_where(std::function<bool(const Row&)> test);

}  // namespace hermod::fakes
