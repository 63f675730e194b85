#include "table/arrange/chunker.h"

#include "index/column_reader.h"

namespace hermod::table {

void Chunker::add(std::span<const ColumnId> columns, const Batch& rows) {
  for (std::size_t place = 0; place < columns.size(); ++place) {
    add_values(columns[place], rows.columns[place]);
  }
  end_rows(rows.row_count);
}

void Chunker::add(const SegmentEntry& entry, const Schema& schema, index::BlockNumber first,
                  index::BlockNumber end) {
  const index::Segment& segment = *entry.segment;
  const std::vector<ColumnId> ids = segment.columns();
  std::vector<index::ColumnReader> readers;
  for (const ColumnId id : ids) {
    readers.emplace_back(segment, id, schema.type_of(id),
                         index::open_dictionary(entry.segment, id));
  }
  index::Selection selection;
  for (index::BlockNumber block = first; block < end; ++block) {
    index::RowMask live = index::RowMask::first(segment.rows_in(block));
    if (const index::RowMask* deleted = entry.deleted->block(block)) {
      live -= *deleted;
    }
    selection.assign(live);
    for (std::size_t place = 0; place < ids.size() && selection.size() > 0; ++place) {
      if (readers[place].bounds(block).value_count > 0) {
        add_values(ids[place], readers[place].read(block, selection));
      }
    }
    end_rows(selection.size());
  }
}

void Chunker::add_values(ColumnId id, const Vector& values) {
  DocColumn& column = columns_[id];
  column.id = id;
  column.type = values.type();
  const std::uint8_t* nulls = values.nulls();
  for (std::uint32_t row = 0; row < values.size(); ++row) {
    if (nulls != nullptr && nulls[row] != 0) {
      continue;
    }
    if (is_string(column.type)) {
      column.add_string(row_count_ + row, values.string_at(row));
    } else {
      column.add_slot(row_count_ + row, values.values<std::int64_t>()[row]);
    }
  }
}

void Chunker::end_rows(std::size_t count) {
  row_count_ += static_cast<std::uint32_t>(count);
  std::size_t bytes = 0;
  for (const auto& [id, column] : columns_) {
    bytes += column.allocated_bytes();
  }
  // Rows of NULLs have no bytes.
  if (bytes >= chunk_bytes_ || row_count_ >= kMaxPieceRows) {
    flush();
  }
}

void Chunker::flush() {
  const auto rows = std::make_shared<Doclist>();
  rows->row_count = std::exchange(row_count_, 0);
  for (auto& [id, column] : std::exchange(columns_, {})) {
    if (column.size() > 0) {
      rows->columns.push_back(std::move(column));
    }
  }
  if (rows->row_count > 0) {
    sink_(rows);
  }
}

}  // namespace hermod::table
