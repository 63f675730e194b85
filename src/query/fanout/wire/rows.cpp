#include "query/fanout/wire/rows.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/error.h"

namespace hermod::query {
namespace {

using SentColumn = proto::RowBatch::Column;

void check_sent_rows(bool are_sound) {
  if (!are_sound) {
    fail(ErrorCode::kDamagedData, "another node has sent rows that do not fit the query");
  }
}

int value_count(const SentColumn& sent, Type type) {
  if (is_string(type)) {
    return sent.lengths_size();
  }
  return type == Type::kDouble ? sent.doubles_size() : sent.steps_size();
}

void write_column(const Vector& values, SentColumn& sent) {
  std::string nulls((values.size() + 7) / 8, '\0');
  // Unsigned, so that steps wrap.
  std::uint64_t previous = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values.is_null(row)) {
      nulls[row / 8] = static_cast<char>(nulls[row / 8] | 1 << row % 8);
    } else if (is_string(values.type())) {
      const std::string_view text = values.string_at(row);
      sent.add_lengths(text.size());
      sent.mutable_strings()->append(text);
    } else if (values.type() == Type::kDouble) {
      sent.add_doubles(values.slot_at(row));
    } else {
      const auto slot = static_cast<std::uint64_t>(values.slot_at(row));
      sent.add_steps(static_cast<std::int64_t>(slot - previous));
      previous = slot;
    }
  }
  const std::size_t count = value_count(sent, values.type());
  if (count != 0 && count != values.size()) {
    sent.set_nulls(std::move(nulls));
  }
}

Vector read_column(const SentColumn& sent, Type type, std::size_t rows) {
  const int count = value_count(sent, type);
  if (count == 0) {
    return Vector::repeated(Value::null(type), rows);
  }
  const std::string& nulls = sent.nulls();
  check_sent_rows(nulls.empty() || nulls.size() == (rows + 7) / 8);
  VectorBuilder values(type);
  ByteReader strings(sent.strings());
  std::uint64_t slot = 0;
  int next = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!nulls.empty() && (nulls[row / 8] >> row % 8 & 1) != 0) {
      values.add_null();
      continue;
    }
    check_sent_rows(next < count);
    if (is_string(type)) {
      values.add_string(strings.bytes(sent.lengths(next)));
    } else {
      slot = type == Type::kDouble ? sent.doubles(next) : slot + sent.steps(next);
      values.add_slot(static_cast<std::int64_t>(slot));
    }
    ++next;
  }
  check_sent_rows(next == count);
  return values.finish();
}

}  // namespace

proto::RowBatch to_wire(const Batch& rows) {
  proto::RowBatch sent;
  sent.set_row_count(rows.row_count);
  for (const Vector& column : rows.columns) {
    write_column(column, *sent.add_columns());
  }
  return sent;
}

Batch from_wire(const proto::RowBatch& sent, std::span<const Type> types) {
  check_sent_rows(sent.columns_size() == std::ssize(types));
  Batch rows{.row_count = sent.row_count()};
  for (const SentColumn& column : sent.columns()) {
    rows.columns.push_back(read_column(column, types[rows.columns.size()], rows.row_count));
  }
  return rows;
}

}  // namespace hermod::query
