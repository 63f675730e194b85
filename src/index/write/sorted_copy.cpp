#include "index/write/sorted_copy.h"

#include <algorithm>

#include "index/format/numbers.h"
#include "index/write/column_writer.h"
#include "index/write/orders.h"
#include "proto/segment.pb.h"

namespace hermod::index {
namespace {

/// The input's rows in the order of the copy.
sort::Permutation order_for(const CoveringIndex& index, const InputRows& rows,
                            const Workers& workers) {
  // Sorted from the segment's order, so that ties keep that.
  sort::Permutation input_rows(rows.places.size());
  for (RowNumber row = 0; row < input_rows.size(); ++row) {
    input_rows[rows.places[row]] = row;
  }
  sort::Permutation order = order_by_columns(
      index.keys, [&](ColumnId id) { return rows.read(id).take(input_rows); }, workers);
  for (std::uint32_t& row : order) {
    row = input_rows[row];
  }
  return order;
}

template <typename T>
RowValues<T> values_in_order(const Vector& column, const sort::Permutation& order) {
  const auto row_count = static_cast<std::uint32_t>(order.size());
  const T* input = column.values<T>();
  const std::uint8_t* nulls = column.nulls();
  if (nulls == nullptr) {
    Buffer<T> values(row_count);
    std::transform(order.begin(), order.end(), values.begin(),
                   [input](std::uint32_t row) { return input[row]; });
    return {ValueRows(row_count), std::move(values)};
  }
  Buffer<RowNumber> rows;
  Buffer<T> values;
  for (RowNumber row = 0; row < row_count; ++row) {
    if (nulls[order[row]] == 0) {
      rows.push_back(row);
      values.push_back(input[order[row]]);
    }
  }
  return {ValueRows(row_count, std::move(rows)), std::move(values)};
}

proto::Column write_values(const Vector& column, const sort::Permutation& order,
                           SegmentSinks& files) {
  if (!is_string(column.type())) {
    return write_number_column(column.type(), values_in_order<std::int64_t>(column, order), files);
  }
  const auto strings = values_in_order<std::string_view>(column.flattened(), order);
  return write_string_column(column.type(), strings, files);
}

proto::Column write_places(const InputRows& rows, const sort::Permutation& order,
                           SegmentSinks& files) {
  const auto row_count = static_cast<std::uint32_t>(order.size());
  Buffer<std::int64_t> places(row_count);
  for (RowNumber place = 0; place < row_count; ++place) {
    places[rows.places[order[place]]] = place;
  }
  proto::Column column;
  *column.mutable_numbers() =
      write_numbers(Type::kBigint, ValueRows(row_count), places, files.segment).description;
  return column;
}

}  // namespace

proto::SegmentFooter write_sorted_copy(const CoveringIndex& index, const InputRows& rows,
                                       const SegmentTarget& target, SegmentSinks& files) {
  const sort::Permutation order = order_for(index, rows, target.workers);
  std::vector<ColumnId> ids = index.columns();
  ids.push_back(kCopyPlaceColumn);
  std::sort(ids.begin(), ids.end());

  std::vector<proto::Column> written;
  for (const ColumnId id : ids) {
    target.checkpoint();
    written.push_back(id == kCopyPlaceColumn ? write_places(rows, order, files)
                                             : write_values(rows.read(id), order, files));
  }
  proto::SegmentFooter footer = footer_of(static_cast<std::uint32_t>(order.size()), index.keys, ids,
                                          std::move(written), target.schema);
  footer.mutable_included()->Assign(index.included.begin(), index.included.end());
  return footer;
}

}  // namespace hermod::index
