#pragma once

#include <cstdint>

#include "base/schema.h"

namespace hermod::table {

/// Never used again, even by a table of the same name.
using TableId = std::uint64_t;
inline constexpr TableId kRejectsId = 1;

/// Names one version of a row in a table with a key. Ids rise with time, and merges keep them.
using RowId = std::int64_t;
inline constexpr RowId kNoRow = 0;
inline constexpr ColumnId kRowIdColumn = kFirstHiddenColumn;

}  // namespace hermod::table
