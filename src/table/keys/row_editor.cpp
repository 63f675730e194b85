#include "table/keys/row_editor.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/conversion.h"

namespace hermod::table {
namespace {

template <typename Range>
auto find_cell(Range& cells, ColumnId column) {
  return std::find_if(cells.begin(), cells.end(),
                      [column](const Cell& cell) { return cell.column == column; });
}

/// The column's cell, which is added as `otherwise` if the row has none.
Cell& cell_or(Cells& cells, const Cell& otherwise) {
  const auto found = find_cell(cells, otherwise.column);
  return found != cells.end() ? *found : cells.emplace_back(otherwise);
}

}  // namespace

RowEditor::RowEditor(const Write& write, const Schema& schema, const EditSetting& setting)
    : write_(write),
      schema_(schema),
      setting_(setting),
      values_(write.rows, write.rows.row_count),
      increments_(write.increments, write.rows.row_count) {
  for (ColumnId id = 0; id < schema.columns().size(); ++id) {
    if (schema.column(id).not_null && !schema_.is_key(id)) {
      required_.push_back(id);
    }
  }
}

Refusal RowEditor::replace(std::uint32_t row, Cells& cells) {
  const std::span<const Cell> values = values_[row];
  if (Refusal refusal = check_required(values)) {
    return refusal;
  }
  cells.assign(values.begin(), values.end());
  return std::nullopt;
}

Refusal RowEditor::patch(std::uint32_t row, Cells& cells) {
  Cells edited = cells;
  for (const Cell& value : values_[row]) {
    cell_or(edited, value) = value;
  }
  if (Refusal refusal = clear(row, edited)) {
    return refusal;
  }
  for (const Cell& step : increments_[row]) {
    if (Refusal refusal = increment(step, edited)) {
      return refusal;
    }
  }
  if (schema_.time_column) {
    const std::int64_t time = write_.arrival_time.value_or(setting_.now);
    cell_or(edited, {.column = *schema_.time_column, .type = Type::kTimestamp, .slot = time});
  }
  if (Refusal refusal = check_required(edited)) {
    return refusal;
  }
  cells = std::move(edited);
  return std::nullopt;
}

Refusal RowEditor::clear(std::uint32_t row, Cells& cells) const {
  auto cleared = std::partition_point(write_.cleared.begin(), write_.cleared.end(),
                                      [row](const ClearedCell& cell) { return cell.row < row; });
  for (; cleared != write_.cleared.end() && cleared->row == row; ++cleared) {
    if (schema_.is_key(cleared->column)) {
      return fmt::format("{} is part of the primary key and cannot be NULL",
                         schema_.column(cleared->column).name);
    }
    if (const auto found = find_cell(cells, cleared->column); found != cells.end()) {
      cells.erase(found);
    }
  }
  return std::nullopt;
}

Refusal RowEditor::increment(const Cell& step, Cells& cells) {
  const ColumnDef& column = schema_.column(step.column);
  if (!is_numeric(column.type) || !is_numeric(step.type)) {
    return fmt::format("cannot increment {}, which is {}, by a {}: both must be numbers",
                       column.name, name_of(column.type), name_of(step.type));
  }
  if (schema_.is_key(step.column)) {
    return fmt::format("cannot increment {}, which is part of the primary key", column.name);
  }
  Cell& sum = cell_or(cells, {.column = step.column, .type = Type::kBigint, .slot = 0});
  if (column.type == Type::kBigint) {
    return add_integer(step, sum);
  }
  const double result = as_double(sum) + as_double(step);
  if (!std::isfinite(result) && std::isfinite(as_double(sum))) {
    return fmt::format("the increment overflows the DOUBLE {}", column.name);
  }
  sum.type = Type::kDouble;
  sum.slot = std::bit_cast<std::int64_t>(result);
  return std::nullopt;
}

Refusal RowEditor::add_integer(const Cell& step, Cell& sum) {
  const ColumnDef& column = schema_.column(step.column);
  const std::optional<std::int64_t> amount =
      step.type == Type::kBigint ? step.slot : exact_bigint(as_double(step));
  if (!amount) {
    return fmt::format("cannot increment the BIGINT {} by {}", column.name, as_double(step));
  }
  const std::int64_t before = sum.slot;
  if (__builtin_add_overflow(before, *amount, &sum.slot)) {
    return fmt::format("adding {} to {} overflows the BIGINT {}", *amount, before, column.name);
  }
  if (!column.declared && !column.exceeds_double && !exact_double(sum.slot)) {
    if (setting_.schema_owner == SchemaOwner::kCluster) {
      return fmt::format(
          "the increment takes {} past 2^53, which in a cluster needs a column declared BIGINT",
          column.name);
    }
    past_double_.push_back(step.column);
  }
  return std::nullopt;
}

Refusal RowEditor::check_required(std::span<const Cell> cells) const {
  for (const ColumnId id : required_) {
    if (find_cell(cells, id) == cells.end()) {
      return describe_missing_column(schema_, id);
    }
  }
  return std::nullopt;
}

}  // namespace hermod::table
