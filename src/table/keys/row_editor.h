#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/schema.h"
#include "table/keys/row_cells.h"
#include "table/write.h"

namespace hermod::table {

/// Why a row cannot be applied, if it cannot.
using Refusal = std::optional<std::string>;

/// Applies the rows of a write to the values of stored rows. Borrows the write and the schema.
class RowEditor {
 public:
  /// `now` fills the time column where a patch leaves it NULL.
  RowEditor(const Write& write, const Schema& schema, std::int64_t now);

  // After a refusal, `cells` is as it was.
  Refusal replace(std::uint32_t row, Cells& cells);
  Refusal patch(std::uint32_t row, Cells& cells);

  /// Inferred BIGINT columns in which an increment has made a value that a DOUBLE would change.
  const std::vector<ColumnId>& columns_past_double() const { return past_double_; }

 private:
  Refusal clear(std::uint32_t row, Cells& cells) const;
  Refusal increment(const Cell& step, Cells& cells);
  Refusal add_integer(const Cell& step, Cell& sum);
  Refusal check_required(std::span<const Cell> cells) const;
  bool is_key(ColumnId column) const;

  const Write& write_;
  const Schema& schema_;
  const std::int64_t now_;
  const CellsByRow values_;
  const CellsByRow increments_;
  std::vector<ColumnId> required_;
  std::vector<ColumnId> past_double_;
};

}  // namespace hermod::table
