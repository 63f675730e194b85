#include "query/aggregate/leader_filter.h"

#include <algorithm>
#include <numeric>

#include "base/encoding.h"

namespace hermod::query {

Buffer<std::uint32_t> LeaderFilter::keep(const Vector& values) {
  Buffer<std::uint32_t> rows = rows_up_to_cutoff(values);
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
  return rows_up_to_cutoff(values);
}

Buffer<std::uint32_t> LeaderFilter::rows_up_to_cutoff(const Vector& values) const {
  Buffer<std::uint32_t> rows;
  const auto select = [&](auto passes) {
    for (std::uint32_t row = 0; row < values.size(); ++row) {
      if (passes(row)) {
        rows.push_back(row);
      }
    }
  };
  const Type type = values.type();
  if (cutoff_.size() == 0) {
    select([](std::size_t) { return true; });
  } else if (is_string(type) || values.nulls() != nullptr || cutoff_.is_null(0)) {
    select([&](std::size_t row) {
      return sort::compare_values(values, row, cutoff_, 0, ordering_) <= 0;
    });
  } else {
    const OrderedKey turn = ordering_.descending() ? -1 : 0;
    const OrderedKey last = key_of_slot(type, cutoff_.slot_at(0)) ^ turn;
    const char* slots = values.values<char>();
    select([=](std::size_t row) {
      const auto slot = load<std::int64_t>(slots + row * sizeof(std::int64_t));
      return (key_of_slot(type, slot) ^ turn) <= last;
    });
  }
  return rows;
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
