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

/// A shard cannot mark a column in its cluster's schema, and so cannot keep it from being widened.
enum class SchemaOwner : std::uint8_t { kTable, kCluster };

struct EditSetting {
  /// Fills the time column where a patch leaves it NULL, unless the write has a time of its own.
  std::int64_t now = 0;
  SchemaOwner schema_owner = SchemaOwner::kTable;
};

/// Applies the rows of a write to the values of stored rows. Borrows the write and the schema.
class RowEditor {
 public:
  RowEditor(const Write& write, const Schema& schema, const EditSetting& setting);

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

  const Write& write_;
  const Schema& schema_;
  const EditSetting setting_;
  const CellsByRow values_;
  const CellsByRow increments_;
  std::vector<ColumnId> required_;
  std::vector<ColumnId> past_double_;
};

}  // namespace hermod::table
