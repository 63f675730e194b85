#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "ingest/row/row_builder.h"

namespace hermod::ingest {

/// Gathers rows that all have the same fields, and stores them a column at a time, which is
/// several times faster. A row with anything unusual goes through the RowBuilder in its turn, so
/// the outcome is always the one that adding each row there would have.
///
/// Call flush() before using the RowBuilder directly again.
class UniformRows {
 public:
  explicit UniformRows(RowBuilder& rows) : rows_(rows) {}

  /// At least one, all different. No row may be waiting.
  void set_fields(std::span<Field* const> fields);

  /// Where the next row's values go, one for each field. Their text must last until the flush, and
  /// be followed by kBufferPadding readable bytes.
  Scalar* next_row() { return &values_[records_.size() * fields_.size()]; }
  /// Takes the row whose values are in next_row().
  void add(const Record& record) {
    records_.push_back(record);
    if (records_.size() == capacity_) {
      flush();
    }
  }
  void flush();

 private:
  const Scalar& value(std::size_t row, std::size_t field) const {
    return values_[row * fields_.size() + field];
  }
  void convert(std::size_t field);
  template <typename ParseShort>
  void convert_slots(std::size_t field, const ParseShort& parse_short);
  void store_columns(std::size_t begin, std::size_t end);
  void store_strings(std::size_t field, std::size_t begin, std::size_t end);
  void store_value_by_value(std::size_t field, std::size_t begin, std::size_t end);
  void store_row(std::size_t row);

  RowBuilder& rows_;
  std::vector<Field*> fields_;
  /// Whether the fields have columns and leave nothing for the RowBuilder to add.
  bool are_complete_ = false;
  std::size_t capacity_ = 0;

  Buffer<Record> records_;
  /// Row by row.
  Buffer<Scalar> values_;
  /// Field by field, `capacity_` of each.
  Buffer<std::int64_t> slots_;
  Buffer<bool> is_unusual_;
  /// For each field.
  Buffer<bool> has_nulls_;
};

}  // namespace hermod::ingest
