#include "cluster/log/shard_rows.h"

#include "base/error.h"
#include "table/keys/encoded_keys.h"
#include "wal/doclist_codec.h"

namespace hermod::cluster {
namespace {

using table::RowOperation;

std::string compressed(const Doclist& rows) {
  return std::string(view_of(wal::compress(rows)));
}

/// A write to a table with a key.
class Splitter {
 public:
  Splitter(const table::Write& write, const table::TableDefinition& definition)
      : write_(write), schema_(*definition.schema), rows_of_shard_(definition.shards) {
    for (ColumnId id = 0; id < schema_.columns().size(); ++id) {
      if (schema_.column(id).not_null || schema_.is_key(id)) {
        required_.emplace_back(id, write.rows.find(id));
      }
    }
    const table::EncodedKeys keys(write.rows, schema_);
    for (std::uint32_t row = 0; row < write.rows.row_count; ++row) {
      rows_of_shard_[table::shard_of_key(keys[row], definition.shards)].push_back(row);
    }
  }

  void check_every_row() const {
    for (std::uint32_t row = 0; row < write_.rows.row_count; ++row) {
      if (const std::optional<ColumnId> id = missing_column(row)) {
        fail_missing(*id);
      }
    }
    for (const table::ClearedCell& cell : write_.cleared) {
      if (schema_.column(cell.column).not_null) {
        fail_missing(cell.column);
      }
    }
  }

  std::vector<proto::ShardRows> split() const {
    std::vector<proto::ShardRows> parts;
    for (std::uint32_t shard = 0; shard < rows_of_shard_.size(); ++shard) {
      if (!rows_of_shard_[shard].empty()) {
        parts.push_back(part_of(shard, rows_of_shard_[shard]));
      }
    }
    return parts;
  }

 private:
  /// One that the row itself must have.
  std::optional<ColumnId> missing_column(std::uint32_t row) const {
    const bool is_whole = write_.operation_of(row) == RowOperation::kReplace;
    for (const auto& [id, column] : required_) {
      if ((column == nullptr || !column->find_row(row)) && (is_whole || schema_.is_key(id))) {
        return id;
      }
    }
    return std::nullopt;
  }

  [[noreturn]] void fail_missing(ColumnId id) const {
    fail(ErrorCode::kInvalidValue, "{}", table::describe_missing_column(schema_, id));
  }

  bool may_be_refused(std::uint32_t row) const {
    const RowOperation operation = write_.operation_of(row);
    return operation == RowOperation::kPatch || operation == RowOperation::kInsert ||
           missing_column(row);
  }

  proto::ShardRows part_of(std::uint32_t shard, std::span<const std::uint32_t> rows) const {
    proto::ShardRows part = plain_rows(write_.rows.take(rows), shard);
    if (!write_.increments.columns.empty()) {
      part.set_increments(compressed(write_.increments.take(rows)));
    }
    auto cleared = write_.cleared.begin();
    for (std::uint32_t place = 0; place < rows.size(); ++place) {
      const std::uint32_t row = rows[place];
      if (!write_.operations.empty()) {
        part.mutable_operations()->push_back(static_cast<char>(write_.operations[row]));
      }
      for (; cleared != write_.cleared.end() && cleared->row <= row; ++cleared) {
        if (cleared->row == row) {
          proto::ShardRows::Cell& cell = *part.add_cleared();
          cell.set_row(place);
          cell.set_column(cleared->column);
        }
      }
      if (write_.describe_row && may_be_refused(row)) {
        describe(row, place, *part.add_doubtful());
      }
    }
    return part;
  }

  void describe(std::uint32_t row, std::uint32_t place,
                proto::ShardRows::Doubtful& doubtful) const {
    table::Reject description = write_.describe_row(row);
    doubtful.set_row(place);
    doubtful.set_row_of_write(row);
    doubtful.set_origin(std::move(description.origin));
    doubtful.set_raw(std::move(description.raw));
  }

  const table::Write& write_;
  const Schema& schema_;
  /// With the write's values, if it has any.
  std::vector<std::pair<ColumnId, const DocColumn*>> required_;
  std::vector<std::vector<std::uint32_t>> rows_of_shard_;
};

}  // namespace

std::vector<proto::ShardRows> split_by_shard(const table::Write& write,
                                             const table::TableDefinition& definition,
                                             std::uint32_t unkeyed_shard) {
  std::vector<proto::ShardRows> parts;
  if (definition.has_key()) {
    const Splitter splitter(write, definition);
    if (!write.describe_row) {
      splitter.check_every_row();
    }
    parts = splitter.split();
  } else if (write.rows.row_count > 0) {
    parts.push_back(plain_rows(write.rows, unkeyed_shard));
  }
  return parts;
}

proto::ShardRows plain_rows(const Doclist& rows, std::uint32_t shard) {
  proto::ShardRows part;
  part.set_shard(shard);
  part.set_rows(compressed(rows));
  return part;
}

table::Write write_of(const proto::ShardRows& rows) {
  table::Write write{.rows = wal::decompress(rows.rows()),
                     .increments = wal::decompress(rows.increments())};
  for (const char operation : rows.operations()) {
    write.operations.push_back(static_cast<RowOperation>(operation));
  }
  for (const proto::ShardRows::Cell& cell : rows.cleared()) {
    write.cleared.push_back({cell.row(), cell.column()});
  }
  return write;
}

}  // namespace hermod::cluster
