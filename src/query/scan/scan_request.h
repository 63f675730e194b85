#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/schema.h"
#include "query/expression/expression.h"
#include "table/snapshot.h"

namespace hermod::query {

struct ScanRequest {
  table::SnapshotPtr snapshot;
  /// The output columns, and after them those that only the conditions read. Each at most once.
  std::vector<ColumnId> columns;
  std::size_t output_count = 0;
  /// Over `columns`; all must hold. One that can fail sees only rows that pass those before it.
  std::vector<ExpressionPtr> conditions;
  /// Any so many of the matching rows are enough, as under a LIMIT with no order.
  std::optional<std::uint64_t> row_limit;

  Type type(std::size_t column) const { return snapshot->schema().type_of(columns[column]); }
  std::vector<Type> output_types() const {
    std::vector<Type> types;
    for (std::size_t column = 0; column < output_count; ++column) {
      types.push_back(type(column));
    }
    return types;
  }
  index::ColumnSummary summary(const index::Segment& segment, std::size_t column) const {
    return segment.summary(columns[column], type(column));
  }
};

}  // namespace hermod::query
