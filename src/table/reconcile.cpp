#include "table/reconcile.h"

namespace hermod::table {
namespace {

/// Whether values decoded for `needed` can be stored in `column` as they are.
bool can_hold(const ColumnDef& column, const ColumnDef& needed) {
  const bool has_widened =
      needed.type == Type::kBigint && column.type == Type::kDouble && !needed.exceeds_double;
  return column.name == needed.name && (column.type == needed.type || has_widened) &&
         (column.exceeds_double || !needed.exceeds_double);
}

bool can_hold(const Schema& schema, const Schema& needed) {
  const auto& columns = schema.columns();
  const auto& needed_columns = needed.columns();
  if (needed_columns.size() > columns.size() || schema.time_column != needed.time_column) {
    return false;
  }
  for (std::size_t id = 0; id < needed_columns.size(); ++id) {
    if (!can_hold(columns[id], needed_columns[id])) {
      return false;
    }
  }
  return true;
}

}  // namespace

SchemaPtr reconcile(const SchemaPtr& current, const Write& write) {
  const SchemaPtr& needed = write.schema ? write.schema : write.decoded_against;
  if (needed == current || can_hold(*current, *needed)) {
    return current;
  }
  return *write.decoded_against == *current ? needed : nullptr;
}

}  // namespace hermod::table
