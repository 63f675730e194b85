#include "query/aggregate/leader_filter.h"

#include <algorithm>
#include <numeric>

#include "query/aggregate/cutoff.h"

namespace hermod::query {

Buffer<std::uint32_t> LeaderFilter::keep(const Vector& values) {
  Buffer<std::uint32_t> rows = rows_up_to(cutoff_, values, ordering_);
  const bool has_cutoff = cutoff_.size() != 0;
  for (const std::uint32_t row : rows) {
    if (!has_cutoff || sort::compare_values(values, row, cutoff_, 0, ordering_) < 0) {
      leaders_.add(values, row);
    }
  }
  // Waiting for a good many new leaders keeps the cost of each constant.
  if (leaders_.size() < (has_cutoff ? count_ + count_ / 2 + 1 : count_)) {
    return rows;
  }
  tighten_cutoff();
  return rows_up_to(cutoff_, values, ordering_);
}

void LeaderFilter::tighten_cutoff() {
  const Vector leaders = leaders_.finish();
  Buffer<std::uint32_t> rows(leaders.size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto precedes = [&](std::uint32_t left, std::uint32_t right) {
    return sort::compare_values(leaders, left, leaders, right, ordering_) < 0;
  };
  std::nth_element(rows.begin(), &rows[count_ - 1], rows.end(), precedes);
  for (const std::uint32_t row : std::span(rows.data(), count_)) {
    leaders_.add(leaders, row);
  }
  cutoff_ = leaders.slice(rows[count_ - 1], 1);
}

}  // namespace hermod::query
