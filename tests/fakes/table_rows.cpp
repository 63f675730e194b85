#include "fakes/table_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "index/column_reader.h"

namespace hermod::fakes {
namespace {

/// Deleted rows too.
std::vector<Row> all_rows(const index::Segment& segment, const Schema& schema) {
  std::vector<index::RowNumber> numbers(segment.row_count());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector<Row> rows(numbers.size());
  for (ColumnId id = 0; id < schema.columns().size(); ++id) {
    const Vector values = index::ColumnReader(segment, id, schema.type_of(id)).fetch(numbers);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row].push_back(values.value_at(row));
    }
  }
  return rows;
}

std::string text_of(const Value& value) {
  if (value.is_null()) {
    return "NULL";
  }
  if (is_string(value.type())) {
    return value.as_string();
  }
  return value.type() == Type::kDouble ? fmt::to_string(value.as_double())
                                       : fmt::to_string(value.slot());
}

}  // namespace

Doclist doclist_of(const std::vector<Row>& rows) {
  std::map<ColumnId, DocColumn> columns;
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    for (ColumnId id = 0; id < rows[row].size(); ++id) {
      const Value& value = rows[row][id];
      if (value.is_null()) {
        continue;
      }
      DocColumn& column = columns[id];
      column.id = id;
      column.type = value.type();
      if (is_string(value.type())) {
        column.add_string(row, value.as_string());
      } else {
        column.add_slot(row, value.slot());
      }
    }
  }
  Doclist doclist{.row_count = static_cast<std::uint32_t>(rows.size())};
  for (auto& [id, column] : columns) {
    doclist.columns.push_back(std::move(column));
  }
  return doclist;
}

std::vector<Row> rows_of(const table::Snapshot& snapshot) {
  std::vector<Row> live;
  for (const table::SegmentEntry& entry : snapshot.segments) {
    std::vector<Row> rows = all_rows(*entry.segment, snapshot.schema());
    for (index::RowNumber row = 0; row < rows.size(); ++row) {
      if (!entry.deleted->contains(row)) {
        live.push_back(std::move(rows[row]));
      }
    }
  }
  return live;
}

std::string to_text(const Row& row) {
  std::vector<std::string> texts;
  std::transform(row.begin(), row.end(), std::back_inserter(texts), text_of);
  return fmt::to_string(fmt::join(texts, "|"));
}

std::vector<std::string> sorted_rows(table::Table& table) {
  std::vector<std::string> texts;
  for (const Row& row : rows_of(*table.snapshot())) {
    texts.push_back(to_text(row));
  }
  std::sort(texts.begin(), texts.end());
  return texts;
}

table::Table::RowChooser rows_where(std::function<bool(const Row&)> test) {
  return [test = std::move(test)](const table::SnapshotPtr& snapshot) {
    std::vector<index::RowSet> chosen;
    for (const table::SegmentEntry& entry : snapshot->segments) {
      index::RowSet& set = chosen.emplace_back();
      const std::vector<Row> rows = all_rows(*entry.segment, snapshot->schema());
      for (index::RowNumber row = 0; row < rows.size(); ++row) {
        if (test(rows[row])) {
          set.insert(row);
        }
      }
    }
    return chosen;
  };
}

}  // namespace hermod::fakes
