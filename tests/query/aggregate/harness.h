#pragma once

#include <cstddef>
#include <ostream>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "query/aggregate/aggregate.h"

namespace hermod {

void PrintTo(const Value& value, std::ostream* out);

}  // namespace hermod

namespace hermod::query {

using Row = std::vector<Value>;

/// Rows as a scan would deliver them.
struct Table {
  std::vector<Type> types;
  std::vector<Batch> batches;

  /// Adds rows in batches of `batch_rows`, with flat strings and no bounds.
  void add_flat(const std::vector<Row>& rows, std::size_t batch_rows = 1024);
  /// The same with one dictionary for each string column, and bounds on the integers.
  void add_segment(const std::vector<Row>& rows, std::size_t batch_rows = 1024);

  ExpressionPtr column(std::size_t index) const;
  AggregateCall call(std::string_view name, const std::vector<std::size_t>& columns,
                     Duplicates duplicates = Duplicates::kKept) const;
  AggregateCall quantile(std::string_view name, std::size_t column, double fraction) const;
};

/// NULL first, and otherwise as SQL orders values.
bool precedes(const Value& left, const Value& right);
bool row_precedes(const Row& left, const Row& right);

/// Three workers, and a directory to spill to.
QuerySettings parallel_settings();

/// The operator's rows, sorted. The batches are dealt to the workers in turn. Expects that all
/// memory is given back.
std::vector<Row> aggregate(const Table& table, AggregateRequest request,
                           QuerySettings settings = parallel_settings());

}  // namespace hermod::query
