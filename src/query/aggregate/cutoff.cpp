#include "query/aggregate/cutoff.h"

#include <algorithm>
#include <ranges>

#include "base/encoding.h"

namespace hermod::query {
namespace {

template <typename Test>
Buffer<std::uint32_t> rows_that_pass(std::size_t count, Test passes) {
  Buffer<std::uint32_t> rows(count);
  std::uint32_t* next = rows.data();
  for (std::uint32_t row = 0; row < count; ++row) {
    *next = row;
    next += passes(row) ? 1 : 0;
  }
  rows.resize(next - rows.data());
  return rows;
}

/// Labels rise with their terms, so one search stands for all comparisons.
Buffer<std::uint32_t> labels_up_to(std::string_view last, const Vector& values, bool descending) {
  const Dictionary& dictionary = *values.dictionary();
  const auto all = std::views::iota(Label{0}, dictionary.size());
  const auto is_below_border = [&](Label label) {
    return descending ? dictionary.term(label) < last : dictionary.term(label) <= last;
  };
  const auto border =
      static_cast<Label>(std::ranges::partition_point(all, is_below_border) - all.begin());
  const Label* labels = values.values<Label>();
  return rows_that_pass(values.size(),
                        [=](std::size_t row) { return (labels[row] < border) != descending; });
}

}  // namespace

Buffer<std::uint32_t> rows_up_to(const Vector& cutoff, const Vector& values,
                                 sort::Ordering ordering) {
  if (cutoff.size() == 0) {
    return rows_that_pass(values.size(), [](std::size_t) { return true; });
  }
  const Type type = values.type();
  const bool has_nulls = values.nulls() != nullptr || cutoff.is_null(0);
  if (!has_nulls && values.dictionary() != nullptr) {
    return labels_up_to(cutoff.string_at(0), values, ordering.descending());
  }
  if (has_nulls || is_string(type)) {
    return rows_that_pass(values.size(), [&](std::size_t row) {
      return sort::compare_values(values, row, cutoff, 0, ordering) <= 0;
    });
  }
  const OrderedKey turn = ordering.descending() ? -1 : 0;
  const OrderedKey last = key_of_slot(type, cutoff.slot_at(0)) ^ turn;
  const char* slots = values.values<char>();
  return rows_that_pass(values.size(), [=](std::size_t row) {
    const auto slot = load<std::int64_t>(slots + row * sizeof(std::int64_t));
    return (key_of_slot(type, slot) ^ turn) <= last;
  });
}

}  // namespace hermod::query
