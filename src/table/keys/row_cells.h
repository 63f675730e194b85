#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/doclist.h"
#include "base/vector.h"
#include "table/ids.h"
#include "table/keys/key_index.h"
#include "table/snapshot.h"

// Updates work on a row at a time, so they see a row as the list of its values.

namespace hermod::table {

/// A value that is not NULL. It borrows its text.
struct Cell {
  ColumnId column = 0;
  Type type = Type::kBigint;
  std::int64_t slot = 0;
  std::string_view text;
};

/// In no order, and each column at most once.
using Cells = absl::InlinedVector<Cell, 4>;

/// A doclist, row by row. Borrows it.
class CellsByRow {
 public:
  CellsByRow(const Doclist& rows, std::uint32_t row_count);

  std::span<const Cell> operator[](std::uint32_t row) const {
    return {cells_.data() + starts_[row], cells_.data() + starts_[row + 1]};
  }

 private:
  Buffer<Cell> cells_;
  Buffer<std::uint32_t> starts_;
};

/// Reads rows by their ids. Their cells borrow from it, from the index and from the snapshot.
class RowLoader {
 public:
  RowLoader(const KeyIndex& keys, const Schema& schema) : keys_(keys), schema_(schema) {}

  /// `target` is filled by this call or by finish().
  void request(RowId id, Cells& target);
  bool needs_segments() const { return !missing_.empty(); }
  /// Throws kDamagedData if a row is nowhere.
  void finish(const Snapshot& snapshot);

 private:
  std::size_t load_from(const index::Segment& segment, std::span<const RowId> ids);

  const KeyIndex& keys_;
  const Schema& schema_;
  std::vector<std::pair<RowId, Cells*>> missing_;
  std::vector<Vector> fetched_;
};

/// Turns rows into a doclist, in the types of a schema.
class DoclistBuilder {
 public:
  explicit DoclistBuilder(const Schema& schema);

  void add(RowId id, std::span<const Cell> cells);
  Doclist finish() { return std::move(rows_); }

 private:
  const Schema& schema_;
  Doclist rows_;
  /// Of each of the schema's columns in rows_, or 0, which the ids have.
  std::vector<std::uint32_t> places_;
};

/// Of a BIGINT or a DOUBLE.
inline double as_double(const Cell& cell) {
  return cell.type == Type::kDouble ? std::bit_cast<double>(cell.slot)
                                    : static_cast<double>(cell.slot);
}

}  // namespace hermod::table
