#include "table/journal/rejects.h"

#include <array>

namespace hermod::table {
namespace {

enum RejectColumn : ColumnId { kTime, kTableName, kOrigin, kReason, kRaw };

constexpr std::array<std::pair<const char*, Type>, 5> kColumns = {{
    {"ts", Type::kTimestamp},
    {"table_name", Type::kVarchar},
    {"origin", Type::kVarchar},
    {"reason", Type::kVarchar},
    {"raw", Type::kVarchar},
}};

}  // namespace

TableDefinition rejects_definition() {
  auto schema = std::make_shared<Schema>();
  for (const auto& [name, type] : kColumns) {
    schema->add({.name = name, .type = type, .declared = true});
  }
  schema->time_column = kTime;
  return with_schema({.name = std::string(kRejectsTable)}, schema);
}

Doclist reject_rows(std::span<const Reject> rejects, std::string_view table_name,
                    std::int64_t time) {
  Doclist rows;
  for (ColumnId id = 0; id < kColumns.size(); ++id) {
    rows.columns.push_back({.id = id, .type = kColumns[id].second});
  }
  for (const Reject& reject : rejects) {
    const std::uint32_t row = rows.row_count++;
    rows.columns[kTime].add_slot(row, time);
    rows.columns[kTableName].add_string(row, table_name);
    rows.columns[kOrigin].add_string(row, reject.origin);
    rows.columns[kReason].add_string(row, reject.reason);
    rows.columns[kRaw].add_string(row, reject.raw);
  }
  return rows;
}

}  // namespace hermod::table
