#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/schema.h"
#include "ingest/row/row_builder.h"

namespace hermod::ingest {

struct SchemaGrowth {
  /// Null if the rows need no change.
  SchemaPtr schema;
  /// Whether some values had no place, so that the batch must be decoded again.
  bool moves_values = false;
  std::vector<std::string> warnings;
};

/// The schema that the rows in a builder ask for. A table with no columns yet also gets its time
/// column: `time_field` if that is not empty.
SchemaGrowth grow_schema(RowBuilder& rows, std::string_view time_field);

}  // namespace hermod::ingest
