#include <algorithm>
#include <bit>
#include <map>

#include "index/segment_writer.h"
#include "index/write/column_writer.h"
#include "index/write/placement.h"
#include "index/write/word_indexer.h"

namespace hermod::index {
namespace {

/// One column's values, in all the doclists that have some.
class ColumnParts {
 public:
  void add(const DocColumn& values, std::uint32_t first_row) {
    parts_.push_back({&values, first_row});
    value_count_ += values.size();
  }

  /// Calls visit(row, slot), with rows numbered through the doclists.
  template <typename Visitor>
  void for_each_slot(Type type, Visitor&& visit) const {
    for (const auto& [values, first_row] : parts_) {
      const bool has_widened = values->type != type;
      for (std::size_t index = 0; index < values->slots.size(); ++index) {
        const std::int64_t slot = values->slots[index];
        visit(first_row + values->row_of(index),
              has_widened ? std::bit_cast<std::int64_t>(static_cast<double>(slot)) : slot);
      }
    }
  }

  template <typename Visitor>
  void for_each_string(Visitor&& visit) const {
    for (const auto& [values, first_row] : parts_) {
      for (std::size_t index = 0; index < values->ends.size(); ++index) {
        visit(first_row + values->row_of(index), values->string_at(index));
      }
    }
  }

  Filled filled(std::size_t row_count) const {
    return value_count_ == row_count ? Filled::kAllRows : Filled::kSomeRows;
  }

  /// In the order of the input. Strings are borrowed.
  Vector as_vector(Type type, std::uint32_t row_count) const {
    const bool is_full = filled(row_count) == Filled::kAllRows;
    Vector vector =
        is_full ? Vector(type, row_count) : Vector::repeated(Value::null(type), row_count);
    std::uint8_t* nulls = is_full ? nullptr : vector.mutable_nulls();
    const auto set = [&]<typename T>(std::uint32_t row, T value) {
      vector.mutable_values<T>()[row] = value;
      if (nulls != nullptr) {
        nulls[row] = 0;
      }
    };
    for_each_slot(type, set);
    for_each_string(set);
    return vector;
  }

  RowValues<std::int64_t> placed_slots(Type type, const RowMap& places) const {
    Placement<std::int64_t> placement(places.size(), filled(places.size()));
    for_each_slot(type,
                  [&](std::uint32_t row, std::int64_t slot) { placement.put(places[row], slot); });
    return placement.finish();
  }

  RowValues<std::string_view> placed_strings(const RowMap& places) const {
    Placement<std::string_view> placement(places.size(), filled(places.size()));
    for_each_string(
        [&](std::uint32_t row, std::string_view value) { placement.put(places[row], value); });
    return placement.finish();
  }

 private:
  struct Part {
    const DocColumn* values;
    std::uint32_t first_row;
  };

  std::vector<Part> parts_;
  std::size_t value_count_ = 0;
};

}  // namespace

RowMap build_segment(std::span<const Doclist* const> doclists, const SegmentTarget& target) {
  std::map<ColumnId, ColumnParts> columns;
  std::uint32_t row_count = 0;
  for (const Doclist* doclist : doclists) {
    for (const DocColumn& column : doclist->columns) {
      columns[column.id].add(column, row_count);
    }
    row_count += doclist->row_count;
  }
  HERMOD_CHECK(row_count > 0 && row_count <= kMaxSegmentRows);

  const auto read_column = [&](ColumnId id) {
    return columns[id].as_vector(target.schema.type_of(id), row_count);
  };
  RowMap places = place_rows(row_count, target, read_column);

  ColumnMakers makers;
  makers.write_values = [&](ColumnId id, SegmentSinks& files) {
    const Type type = target.schema.type_of(id);
    const ColumnParts& parts = columns.at(id);
    return is_string(type) ? write_string_column(type, parts.placed_strings(places), files)
                           : write_number_column(type, parts.placed_slots(type, places), files);
  };
  makers.write_words = [&](ColumnId id, SegmentSinks& files) {
    return write_word_index(columns.at(id).placed_strings(places), files.segment);
  };
  std::vector<ColumnId> ids;
  for (const auto& [id, parts] : columns) {
    ids.push_back(id);
  }
  write_segment({places, read_column}, ids, makers, target);
  return places;
}

}  // namespace hermod::index
