#include "table/write.h"

#include <fmt/core.h>

namespace hermod::table {

std::string describe_missing_column(const Schema& schema, ColumnId column) {
  const std::string& name = schema.column(column).name;
  return schema.is_key(column) ? fmt::format("the row has no {}, which the primary key needs", name)
                               : fmt::format("{} is NOT NULL and has no value", name);
}

}  // namespace hermod::table
