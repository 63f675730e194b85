#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/vector.h"
#include "table/write.h"

namespace hermod::table {
class Store;
}

namespace hermod::ingest {

/// The rows of a statement. Every batch has one vector, of any type, for each name.
struct TypedRows {
  std::span<const std::string> columns;
  std::span<const Batch> batches;
};

/// INSERT into a table that exists, converting as any other write does: the time is filled in, a
/// key's row is replaced, a new name becomes a column. All or nothing: the first row that does not
/// fit throws kInvalidValue. The rows are durable and visible on return.
void insert_rows(table::Store& database, std::string_view table, const TypedRows& rows);

/// For Table::update: a write that sets these columns, converted in the same way, in the rows whose
/// keys are among them. Throws kInvalidValue for a value that does not fit.
table::Write make_update(const SchemaPtr& schema, const TypedRows& rows);

}  // namespace hermod::ingest
