// TableScan::fetch.

#include <algorithm>
#include <numeric>

#include "index/column_reader.h"
#include "query/scan/table_scan.h"

namespace hermod::query {
namespace {

/// The wanted rows of one segment.
struct SegmentRows {
  SegmentIndex segment = 0;
  /// Rising.
  std::vector<index::RowNumber> rows;
  /// Where each goes in the result.
  std::vector<std::uint32_t> places;
};

std::vector<SegmentRows> by_segment(std::span<const RowRef> rows) {
  std::vector<std::uint32_t> places(rows.size());
  std::iota(places.begin(), places.end(), 0);
  if (!std::is_sorted(rows.begin(), rows.end())) {
    std::sort(places.begin(), places.end(),
              [&](std::uint32_t left, std::uint32_t right) { return rows[left] < rows[right]; });
  }
  std::vector<SegmentRows> groups;
  for (const std::uint32_t place : places) {
    if (groups.empty() || groups.back().segment != rows[place].segment) {
      groups.push_back({.segment = rows[place].segment});
    }
    groups.back().rows.push_back(rows[place].row);
    groups.back().places.push_back(place);
  }
  return groups;
}

template <typename T>
void scatter(const T* source, std::span<const std::uint32_t> places, T* target) {
  for (const std::uint32_t place : places) {
    target[place] = *source++;
  }
}

void scatter(const Vector& source, std::span<const std::uint32_t> places, Vector& target) {
  if (source.nulls() != nullptr) {
    scatter(source.nulls(), places, target.mutable_nulls());
  }
  if (is_string(source.type())) {
    // Copied, so that a few values do not pin the whole blocks that they came from.
    auto* strings = target.mutable_values<std::string_view>();
    for (std::size_t row = 0; row < places.size(); ++row) {
      strings[places[row]] = target.arena().copy(source.string_at(row));
    }
  } else if (source.type() == Type::kDouble) {
    scatter(source.values<double>(), places, target.mutable_values<double>());
  } else {
    scatter(source.values<std::int64_t>(), places, target.mutable_values<std::int64_t>());
  }
}

}  // namespace

Batch TableScan::fetch(std::span<const RowRef> rows, std::span<const std::size_t> columns) {
  const std::vector<SegmentRows> groups = by_segment(rows);
  Batch batch{.row_count = rows.size(), .columns = std::vector<Vector>(columns.size())};
  context_.for_each_task(columns.size(), [&](std::size_t task, std::size_t /*worker*/) {
    const std::size_t column = columns[task];
    Vector values(type(column), rows.size());
    for (const SegmentRows& group : groups) {
      index::ColumnReader column_reader(segment(group.segment), column_id(column), type(column));
      scatter(column_reader.fetch(group.rows), group.places, values);
    }
    batch.columns[task] = std::move(values);
  });
  return batch;
}

Batch TableScan::fetch(std::span<const RowRef> rows) {
  std::vector<std::size_t> columns(column_count());
  std::iota(columns.begin(), columns.end(), 0);
  return fetch(rows, columns);
}

}  // namespace hermod::query
