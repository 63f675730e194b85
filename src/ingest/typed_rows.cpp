#include "ingest/typed_rows.h"

#include "base/error.h"
#include "ingest/format/transcoder.h"
#include "ingest/row/batch_builder.h"
#include "ingest/target.h"

namespace hermod::ingest {
namespace {

using table::RowOperation;

/// Every slot has a spelling that reads back as the same slot, so one set of rules serves all.
Scalar scalar_at(const Vector& column, std::size_t row, RowBuilder& rows) {
  if (column.is_null(row)) {
    return {};
  }
  const Type type = column.type();
  if (is_string(type)) {
    if (!is_utf8(column.string_at(row))) {
      fail(ErrorCode::kInvalidValue, "a string is not UTF-8: {}",
           quoted_excerpt(escape_invalid_utf8(column.string_at(row))));
    }
    return Scalar::string(column.string_at(row));
  }
  char text[kMaxSlotChars];
  const std::string_view spelled = rows.keep({text, write_slot(type, column.slot_at(row), text)});
  if (type == Type::kDouble && !parse_double(spelled)) {
    return Scalar::string(spelled);
  }
  if (is_numeric(type)) {
    return {Scalar::Kind::kNumber, spelled};
  }
  return {type == Type::kBoolean ? Scalar::Kind::kBoolean : Scalar::Kind::kTime, spelled};
}

void add_rows(const TypedRows& typed, RowOperation operation, RowBuilder& rows) {
  std::uint64_t number = 0;
  for (const Batch& batch : typed.batches) {
    for (std::size_t row = 0; row < batch.row_count && rows.rejected_count() == 0; ++row) {
      rows.begin_row({.line = ++number});
      rows.set_operation(operation);
      for (std::size_t column = 0; column < typed.columns.size(); ++column) {
        rows.add(typed.columns[column], scalar_at(batch.columns[column], row, rows));
      }
      rows.end_row();
    }
  }
}

table::Write make_write(const SchemaPtr& schema, const TypedRows& typed, RowOperation operation,
                        Timestamp now) {
  DecodedBatch batch = BatchBuilder().build(
      schema, now, 0, [&](RowBuilder& rows) { add_rows(typed, operation, rows); });
  if (batch.rejections.count() > 0) {
    const Rejection& first = batch.rejections.entries().front();
    fail(ErrorCode::kInvalidValue, "row {}: {}", first.line, first.reason);
  }
  return std::move(batch.write);
}

}  // namespace

void insert_rows(table::Store& database, std::string_view table, const TypedRows& rows) {
  check_writable(table);
  const table::TablePtr target = database.table(table);
  const Timestamp now = database.clock().timestamp();
  table::WriteResult result;
  do {
    result = target->write(make_write(target->schema(), rows, RowOperation::kReplace, now));
  } while (result.outcome == table::WriteResult::Outcome::kSchemaMoved);
  target->commit();
}

table::Write make_update(const SchemaPtr& schema, const TypedRows& rows) {
  return make_write(schema, rows, RowOperation::kPatch, current_time());
}

}  // namespace hermod::ingest
