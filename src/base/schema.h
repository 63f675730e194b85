#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/type.h"

namespace hermod {

/// A column's position in its schema. Columns are only ever added, so it never changes.
using ColumnId = std::uint32_t;

/// Ids from here up are BIGINT columns that a table keeps for itself. No schema lists them.
inline constexpr ColumnId kFirstHiddenColumn = 1U << 30;

struct ColumnDef {
  std::string name;
  Type type = Type::kVarchar;
  /// Named by a statement. An inferred column may widen and has a sibling for unfit values.
  bool declared = false;
  bool not_null = false;
  /// Holds an integer that a DOUBLE would change, and so can no longer widen.
  bool exceeds_double = false;

  bool operator==(const ColumnDef&) const = default;
};

/// One step of a table's row order. NULLs come last both ways.
struct SortColumn {
  ColumnId column = 0;
  bool descending = false;

  bool operator==(const SortColumn&) const = default;
};

/// A table's columns. Shared as a constant: a change makes a copy.
class Schema {
 public:
  const std::vector<ColumnDef>& columns() const { return columns_; }
  const ColumnDef& column(ColumnId id) const { return columns_[id]; }
  Type type_of(ColumnId id) const {
    return id >= kFirstHiddenColumn ? Type::kBigint : columns_[id].type;
  }
  /// By exact spelling.
  std::optional<ColumnId> find(std::string_view name) const;
  bool is_key(ColumnId id) const { return std::ranges::count(primary_key, id) > 0; }

  /// The name must be new.
  ColumnId add(ColumnDef column);
  /// BIGINT to DOUBLE. Rows already stored keep their integers and are converted when read.
  void widen(ColumnId id) { columns_[id].type = Type::kDouble; }
  void mark_exceeds_double(ColumnId id) { columns_[id].exceeds_double = true; }

  bool operator==(const Schema&) const = default;

  /// Filled with the message's or the arrival's time in rows that lack it.
  std::optional<ColumnId> time_column;
  std::vector<ColumnId> primary_key;

 private:
  std::vector<ColumnDef> columns_;
  std::map<std::string, ColumnId, std::less<>> ids_;
};

using SchemaPtr = std::shared_ptr<const Schema>;

}  // namespace hermod
