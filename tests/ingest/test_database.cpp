#include "ingest/test_database.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <numeric>

#include "base/conversion.h"
#include "base/error.h"
#include "index/column_reader.h"
#include "ingest/row/fields.h"

namespace hermod::ingest::test {
namespace {

Type type_named(const std::string& name) {
  for (const Type type : {Type::kBigint, Type::kDouble, Type::kBoolean, Type::kTimestamp,
                          Type::kVarchar, Type::kText}) {
    if (name_of(type) == name) {
      return type;
    }
  }
  fail(ErrorCode::kBadRequest, "there is no type {}", name);
}

std::vector<ColumnId> shown_columns(const Schema& schema) {
  std::vector<ColumnId> ids;
  for (ColumnId id = 0; id < schema.columns().size(); ++id) {
    if (schema.column(id).name != kAddedTimeColumn) {
      ids.push_back(id);
    }
  }
  return ids;
}

Lines read_rows(table::Table& table, const std::vector<ColumnId>& ids) {
  table.commit();
  const table::SnapshotPtr snapshot = table.snapshot();
  Lines rows;
  for (const table::SegmentEntry& entry : snapshot->segments) {
    std::vector<index::RowNumber> live(entry.segment->row_count());
    std::iota(live.begin(), live.end(), 0);
    std::erase_if(live, [&](index::RowNumber row) { return entry.deleted->contains(row); });
    const std::size_t first = rows.size();
    rows.resize(first + live.size());
    for (const ColumnId id : ids) {
      const Vector column =
          index::ColumnReader(*entry.segment, id, snapshot->schema().type_of(id)).fetch(live);
      for (std::size_t row = 0; row < live.size(); ++row) {
        const std::string text = to_text(column.value_at(row));
        rows[first + row].append(id == ids.front() ? "" : " | ").append(text.empty() ? "''" : text);
      }
    }
  }
  std::sort(rows.begin(), rows.end());
  return rows;
}

}  // namespace

void TestDatabase::crash() {
  database_.reset();
  disk_.cut_power();
  database_.emplace(options_);
}

void TestDatabase::declare(const std::string& table, std::string_view columns) {
  auto schema = std::make_shared<Schema>();
  for (const std::string& column : Lines(absl::StrSplit(std::string(columns), ", "))) {
    const Lines words = absl::StrSplit(column, ' ');
    const ColumnId id = schema->add({.name = words[0],
                                     .type = type_named(words.at(1)),
                                     .declared = true,
                                     .not_null = words.size() > 2});
    if (words.back() == "KEY") {
      schema->primary_key.push_back(id);
    }
  }
  database_->create_table({.name = table, .schema = schema});
}

WriteReply TestDatabase::write(const std::string& table, std::string_view body,
                               const Settings& settings) {
  return ingest::write(
      *database_, {.table = table, .body = Bytes(body), .options = WriteOptions::parse(settings)});
}

std::string TestDatabase::header(const std::string& table) {
  const SchemaPtr schema = database_->table(table)->schema();
  Lines columns;
  for (const ColumnId id : shown_columns(*schema)) {
    columns.push_back(fmt::format("{} {}", schema->column(id).name, name_of(schema->type_of(id))));
  }
  return absl::StrJoin(columns, " | ");
}

Lines TestDatabase::rows(const std::string& table) {
  const table::TablePtr found = database_->find_table(table);
  return found != nullptr ? read_rows(*found, shown_columns(*found->schema())) : Lines();
}

Lines TestDatabase::values(const std::string& table, const std::string& column) {
  const table::TablePtr found = database_->table(table);
  return read_rows(*found, {found->schema()->find(column).value()});
}

std::string failure_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return fmt::format("{}: {}", name_of(error.code()), error.what());
  }
  return "no failure";
}

}  // namespace hermod::ingest::test
