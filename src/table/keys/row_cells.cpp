#include "table/keys/row_cells.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "index/column_reader.h"
#include "table/keys/row_locator.h"

namespace hermod::table {
namespace {

Cell cell_of(const DocColumn& column, std::size_t index) {
  if (is_string(column.type)) {
    return {.column = column.id, .type = column.type, .text = column.string_at(index)};
  }
  return {.column = column.id, .type = column.type, .slot = column.slots[index]};
}

Cell cell_of(ColumnId column, const Vector& values, std::size_t row) {
  if (is_string(values.type())) {
    return {.column = column, .type = values.type(), .text = values.string_at(row)};
  }
  return {.column = column, .type = values.type(), .slot = values.slot_at(row)};
}

}  // namespace

CellsByRow::CellsByRow(const Doclist& rows, std::uint32_t row_count) : starts_(row_count + 2, 0) {
  // A counting sort. Each row's start moves up to its end as it is filled.
  for (const DocColumn& column : rows.columns) {
    for (std::size_t index = 0; index < column.size(); ++index) {
      ++starts_[column.row_of(index) + 2];
    }
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  cells_.resize(starts_.back());
  for (const DocColumn& column : rows.columns) {
    for (std::size_t index = 0; index < column.size(); ++index) {
      cells_[starts_[column.row_of(index) + 1]++] = cell_of(column, index);
    }
  }
}

void RowLoader::request(RowId id, Cells& target) {
  const KeyIndex::RecentRow recent = keys_.find_recent(id);
  if (recent.rows == nullptr) {
    missing_.emplace_back(id, &target);
    return;
  }
  for (const DocColumn& column : recent.rows->columns) {
    const std::optional<std::size_t> index = column.find_row(recent.row);
    if (index && column.id != kRowIdColumn) {
      target.push_back(cell_of(column, *index));
    }
  }
}

void RowLoader::finish(const Snapshot& snapshot) {
  std::sort(missing_.begin(), missing_.end());
  std::vector<RowId> ids;
  for (const auto& [id, target] : missing_) {
    ids.push_back(id);
  }
  std::size_t found = 0;
  for (const SegmentEntry& entry : snapshot.segments) {
    found += load_from(*entry.segment, ids);
  }
  if (found != ids.size()) {
    fail(ErrorCode::kDamagedData, "the keys of table {} name {} rows, and its segments have {}",
         snapshot.definition->name, ids.size(), found);
  }
}

std::size_t RowLoader::load_from(const index::Segment& segment, std::span<const RowId> ids) {
  const std::vector<index::RowNumber> rows = locate_rows(segment, ids);
  if (rows.empty()) {
    return 0;
  }
  const Vector row_ids = index::ColumnReader(segment, kRowIdColumn, Type::kBigint).fetch(rows);
  std::vector<Cells*> targets;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto place = std::lower_bound(ids.begin(), ids.end(), row_ids.slot_at(row));
    targets.push_back(missing_[place - ids.begin()].second);
  }
  for (const ColumnId column : segment.columns()) {
    if (column == kRowIdColumn) {
      continue;
    }
    index::ColumnReader reader(segment, column, schema_.type_of(column));
    const Vector& values = fetched_.emplace_back(reader.fetch(rows));
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (!values.is_null(row)) {
        targets[row]->push_back(cell_of(column, values, row));
      }
    }
  }
  return rows.size();
}

DoclistBuilder::DoclistBuilder(const Schema& schema)
    : schema_(schema), places_(schema.columns().size(), 0) {
  rows_.columns.push_back({.id = kRowIdColumn, .type = Type::kBigint});
}

void DoclistBuilder::add(RowId id, std::span<const Cell> cells) {
  const std::uint32_t row = rows_.row_count++;
  rows_.columns.front().add_slot(row, id);
  for (const Cell& cell : cells) {
    std::uint32_t& place = places_[cell.column];
    if (place == 0) {
      place = static_cast<std::uint32_t>(rows_.columns.size());
      rows_.columns.push_back({.id = cell.column, .type = schema_.type_of(cell.column)});
    }
    DocColumn& column = rows_.columns[place];
    if (is_string(column.type)) {
      column.add_string(row, cell.text);
    } else if (column.type == Type::kDouble) {
      column.add_slot(row, std::bit_cast<std::int64_t>(as_double(cell)));
    } else {
      column.add_slot(row, cell.slot);
    }
  }
}

}  // namespace hermod::table
