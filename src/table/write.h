#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/doclist.h"
#include "base/schema.h"

namespace hermod::table {

/// Always exists, with the columns ts, table_name, origin, reason and raw.
inline constexpr std::string_view kRejectsTable = "_rejects";

/// A row for `_rejects`, which adds the time and the table's name. All of it is valid UTF-8.
struct Reject {
  std::string origin;
  std::string reason;
  std::string raw;
  /// The rejected rows that it stands for: none for a notice, and several past a batch's limit.
  std::uint32_t row_count = 1;
};

/// How far a source has read one partition of its topic.
struct SourcePosition {
  /// The id of the source's StoredObject, so a source made again under its name starts afresh.
  std::uint64_t source = 0;
  std::int32_t partition = 0;
  std::int64_t next_offset = 0;
  /// Of the last message read. The table only keeps it.
  std::uint64_t fingerprint = 0;

  bool operator==(const SourcePosition&) const = default;
};

struct SourceAdvance {
  /// The stored next_offset that the reader started from; none if it found no position.
  std::optional<std::int64_t> from_offset;
  SourcePosition to;
};

/// What a row does to its key, on a table that has one.
enum class RowOperation : std::uint8_t {
  kReplace,
  /// Sets the columns that the row has, then applies Write::cleared and Write::increments.
  /// Makes the row if there is none.
  kPatch,
  kDelete,
  /// Refused if the key has a row.
  kInsert,
};

struct ClearedCell {
  std::uint32_t row = 0;
  ColumnId column = 0;
};

/// A row that the table itself turned down. It changed nothing.
struct RefusedRow {
  enum class Cause : std::uint8_t { kInvalid, kKeyExists };

  /// Within Write::rows.
  std::uint32_t row = 0;
  std::string reason;
  Cause cause = Cause::kInvalid;
};

/// One batch. All of it, or none, survives a crash and becomes visible. It may have no rows.
struct Write {
  /// What Table::schema() gave the decoder.
  SchemaPtr decoded_against;
  /// The same, with the columns that the rows add, widen or mark. Null if it needs no change.
  SchemaPtr schema;
  Doclist rows;

  // For tables with a key. Rows take effect in order. The table refuses a row that lacks a part of
  // its key, increments what is no number or overflows it, or leaves a NOT NULL column NULL.

  /// One for each row; or empty, which is kReplace for all.
  std::vector<RowOperation> operations;
  /// What kPatch rows add, numbered as `rows`: BIGINT or DOUBLE values. NULL counts as 0.
  Doclist increments;
  /// What kPatch rows set to NULL, by rising row.
  std::vector<ClearedCell> cleared;
  /// Fills the time column where a patch leaves it NULL. By default, the present.
  std::optional<std::int64_t> arrival_time;
  /// Gives the origin and raw text of a refused row, for `_rejects`. If it is not set, one refused
  /// row fails the whole write with kInvalidValue, as a statement needs.
  std::function<Reject(std::uint32_t row)> describe_row;

  /// Stored in the same binlog record as the rows.
  std::vector<Reject> rejects;
  std::vector<SourceAdvance> advances;

  /// If not empty, a later write to this table with the same key gets this one's reply, for a day.
  std::string idempotency_key;
  /// Makes WriteResult::reply, once the refused rows are known. Called under the table's lock.
  std::function<std::string(std::span<const RefusedRow> refused)> make_reply;

  RowOperation operation_of(std::uint32_t row) const {
    return operations.empty() ? RowOperation::kReplace : operations[row];
  }
};

/// Why a row is refused that lacks this column, which is part of the key or NOT NULL.
std::string describe_missing_column(const Schema& schema, ColumnId column);

struct WriteResult {
  enum class Outcome : std::uint8_t {
    /// Synced.
    kWritten,
    /// The idempotency key is known: nothing was written, and `reply` is the first one.
    kRepeated,
    /// Another write changed the schema in a way that conflicts. Decode again.
    kSchemaMoved,
    /// An advance did not start at the stored position. Read that, and fetch from there.
    kStalePosition,
  };

  Outcome outcome = Outcome::kWritten;
  /// By rising row.
  std::vector<RefusedRow> refused;
  std::string reply;
};

}  // namespace hermod::table
