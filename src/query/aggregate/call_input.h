#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "query/aggregate/aggregate_call.h"
#include "query/aggregate/row_groups.h"
#include "query/expression/evaluator.h"

namespace hermod::query {

/// Finds what one call takes from each batch: the rows that pass its FILTER and have no NULL
/// argument. One thread.
class CallInput {
 public:
  explicit CallInput(const AggregateCall& call);

  /// What follows is about this batch.
  void load(const Batch& batch);

  std::size_t row_count() const { return row_count_; }
  /// Of the rows that it takes. None for a call that only counts them.
  Columns arguments() const { return reads_values_ ? Columns(arguments_) : Columns(); }
  /// The rows that it takes of another column of the batch.
  Vector narrow(const Vector& column) const { return takes_all_ ? column : column.take(rows_); }
  /// The same for the batch's groups. Valid until the next call.
  RowGroups narrow(RowGroups groups);

 private:
  void drop_nulls(const std::uint8_t* nulls);

  bool reads_values_;
  std::vector<Evaluator> evaluators_;
  std::optional<Evaluator> filter_;

  std::vector<Vector> arguments_;
  std::size_t row_count_ = 0;
  bool takes_all_ = true;
  /// Unless it takes all.
  Buffer<std::uint32_t> rows_;
  Buffer<GroupNumber> groups_;
};

}  // namespace hermod::query
