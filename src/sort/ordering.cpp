#include "sort/ordering.h"

namespace hermod::sort {
namespace {

std::weak_ordering compare_ascending(const Vector& left, std::size_t left_row, const Vector& right,
                                     std::size_t right_row) {
  if (!is_string(left.type())) {
    return key_of_slot(left.type(), left.slot_at(left_row)) <=>
           key_of_slot(right.type(), right.slot_at(right_row));
  }
  if (left.dictionary() != nullptr && left.dictionary() == right.dictionary()) {
    return left.values<Label>()[left_row] <=> right.values<Label>()[right_row];
  }
  return left.string_at(left_row) <=> right.string_at(right_row);
}

}  // namespace

std::weak_ordering compare_values(const Vector& left, std::size_t left_row, const Vector& right,
                                  std::size_t right_row, Ordering ordering) {
  const bool left_null = left.is_null(left_row);
  const bool right_null = right.is_null(right_row);
  if (left_null || right_null) {
    return ordering.nulls_first() ? right_null <=> left_null : left_null <=> right_null;
  }
  const std::weak_ordering order = compare_ascending(left, left_row, right, right_row);
  return ordering.descending() ? 0 <=> order : order;
}

std::weak_ordering compare_rows(const Batch& left, std::size_t left_row, const Batch& right,
                                std::size_t right_row, SortKeys keys) {
  for (const SortKey& key : keys) {
    const std::weak_ordering order = compare_values(
        left.columns[key.column], left_row, right.columns[key.column], right_row, key.ordering);
    if (std::is_neq(order)) {
      return order;
    }
  }
  return std::weak_ordering::equivalent;
}

}  // namespace hermod::sort
