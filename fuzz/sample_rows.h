#pragma once

#include <fmt/core.h>

#include <bit>
#include <cstdint>

#include "base/doclist.h"
#include "base/hash.h"

namespace hermod::fuzz {

/// Rows with a column in each form that is stored differently.
inline Doclist sample_rows(std::uint32_t count) {
  Doclist rows{.row_count = count};
  for (const Type type : {Type::kTimestamp, Type::kBigint, Type::kDouble, Type::kVarchar,
                          Type::kVarchar, Type::kText}) {
    rows.columns.push_back({static_cast<ColumnId>(rows.columns.size()), type});
  }
  for (std::uint32_t row = 0; row < count; ++row) {
    const std::uint64_t noise = hash_integer(row);
    rows.columns[0].add_slot(row, row * 1000 + noise % 3);
    if (row % 50 == 0) {
      rows.columns[1].add_slot(row, static_cast<std::int64_t>(noise));
    }
    if (row % 3 != 0) {
      rows.columns[2].add_slot(row, std::bit_cast<std::int64_t>(noise % 4 * 0.25));
    }
    rows.columns[3].add_string(row, fmt::format("label {}", row / 20));
    rows.columns[4].add_string(row, fmt::format("{:04x}", row));
    rows.columns[5].add_string(row, fmt::format("disk {} full", noise % 20));
  }
  return rows;
}

}  // namespace hermod::fuzz
