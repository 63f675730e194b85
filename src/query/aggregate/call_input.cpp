#include "query/aggregate/call_input.h"

#include <algorithm>

#include "base/row_list.h"

namespace hermod::query {

CallInput::CallInput(const AggregateCall& call)
    : reads_values_(call.kind() != AggregateKind::kCount ||
                    call.duplicates == Duplicates::kDropped),
      arguments_(call.arguments.size()) {
  for (const ExpressionPtr& argument : call.arguments) {
    evaluators_.emplace_back(argument);
  }
  if (call.filter) {
    filter_.emplace(call.filter);
  }
}

void CallInput::load(const Batch& batch) {
  row_count_ = batch.row_count;
  takes_all_ = !filter_;
  if (filter_) {
    filter_->select(batch, rows_);
    row_count_ = rows_.size();
  }
  for (std::size_t argument = 0; argument < arguments_.size(); ++argument) {
    arguments_[argument] = evaluators_[argument].evaluate(batch);
    if (const std::uint8_t* nulls = arguments_[argument].nulls()) {
      drop_nulls(nulls);
    }
  }
  takes_all_ = row_count_ == batch.row_count;
  if (!takes_all_ && reads_values_) {
    for (Vector& argument : arguments_) {
      argument = argument.take(rows_);
    }
  }
}

void CallInput::drop_nulls(const std::uint8_t* nulls) {
  if (std::exchange(takes_all_, false)) {
    list_rows_where(
        row_count_, [nulls](std::size_t row) { return nulls[row] == 0; }, rows_);
  } else {
    rows_.resize(std::remove_if(rows_.begin(), rows_.end(),
                                [nulls](std::uint32_t row) { return nulls[row] != 0; }) -
                 rows_.begin());
  }
  row_count_ = rows_.size();
}

RowGroups CallInput::narrow(RowGroups groups) {
  if (!takes_all_ && groups.numbers != nullptr) {
    groups_.resize(row_count_);
    for (std::size_t row = 0; row < row_count_; ++row) {
      groups_[row] = groups.numbers[rows_[row]];
    }
    groups.numbers = groups_.data();
  }
  groups.row_count = row_count_;
  return groups;
}

}  // namespace hermod::query
