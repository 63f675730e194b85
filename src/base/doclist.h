#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/schema.h"

namespace hermod {

/// The values of one column in a batch of rows. NULLs are left out, so a rare field is cheap.
struct DocColumn {
  ColumnId id = 0;
  Type type = Type::kVarchar;
  /// The row of each value, rising. Empty while value i belongs to row i.
  Buffer<std::uint32_t> rows;
  /// The values, unless they are strings.
  Buffer<std::int64_t> slots;
  /// The strings, back to back, and where each ends.
  Bytes bytes;
  Buffer<std::uint32_t> ends;

  std::size_t size() const { return slots.size() + ends.size(); }
  std::uint32_t row_of(std::size_t index) const {
    return rows.empty() ? static_cast<std::uint32_t>(index) : rows[index];
  }
  std::string_view string_at(std::size_t index) const {
    const std::uint32_t begin = index == 0 ? 0 : ends[index - 1];
    return {bytes.data() + begin, ends[index] - begin};
  }
  /// The index of a row's value, unless it is NULL.
  std::optional<std::size_t> find_row(std::uint32_t row) const;

  /// Rows must be added in rising order, each once.
  void add_slot(std::uint32_t row, std::int64_t slot) {
    note_row(row);
    slots.push_back(slot);
  }
  void add_string(std::uint32_t row, std::string_view value) {
    note_row(row);
    bytes.append(value);
    ends.push_back(static_cast<std::uint32_t>(bytes.size()));
  }
  /// Drops the last value if it belongs to `row`.
  void remove_row(std::uint32_t row);

  std::size_t allocated_bytes() const;

 private:
  void note_row(std::uint32_t row) {
    if (rows.empty()) {
      if (row == size()) [[likely]] {
        return;
      }
      rows.resize(size());
      std::iota(rows.begin(), rows.end(), 0U);
    }
    rows.push_back(row);
  }
};

/// A batch of typed rows: what a decoder makes, the binlog stores and a segment is built from.
/// Each column appears at most once. A BIGINT column may since have widened in the schema.
struct Doclist {
  std::uint32_t row_count = 0;
  std::vector<DocColumn> columns;

  const DocColumn* find(ColumnId id) const;
  /// A copy of some rows, which must be listed in rising order.
  Doclist take(std::span<const std::uint32_t> rows) const;
  std::size_t allocated_bytes() const;
};

}  // namespace hermod
