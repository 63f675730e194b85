#include "base/doclist.h"

#include <algorithm>

namespace hermod {
namespace {

DocColumn take_column(const DocColumn& source, std::span<const std::uint32_t> rows) {
  DocColumn taken{.id = source.id, .type = source.type};
  const auto copy = [&](std::size_t index, std::size_t row) {
    if (is_string(source.type)) {
      taken.add_string(static_cast<std::uint32_t>(row), source.string_at(index));
    } else {
      taken.add_slot(static_cast<std::uint32_t>(row), source.slots[index]);
    }
  };
  // Walk the shorter of the two lists and search the longer.
  if (source.rows.empty() || rows.size() <= source.size()) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (const auto index = source.find_row(rows[row])) {
        copy(*index, row);
      }
    }
    return taken;
  }
  for (std::size_t index = 0; index < source.size(); ++index) {
    const auto found = std::lower_bound(rows.begin(), rows.end(), source.rows[index]);
    if (found != rows.end() && *found == source.rows[index]) {
      copy(index, found - rows.begin());
    }
  }
  return taken;
}

}  // namespace

std::optional<std::size_t> DocColumn::find_row(std::uint32_t row) const {
  if (rows.empty()) {
    return row < size() ? std::optional<std::size_t>(row) : std::nullopt;
  }
  const std::uint32_t* found = std::lower_bound(rows.begin(), rows.end(), row);
  if (found == rows.end() || *found != row) {
    return std::nullopt;
  }
  return found - rows.begin();
}

void DocColumn::remove_row(std::uint32_t row) {
  if (size() == 0 || row_of(size() - 1) != row) {
    return;
  }
  if (!rows.empty()) {
    rows.pop_back();
  }
  if (!is_string(type)) {
    slots.pop_back();
    return;
  }
  ends.pop_back();
  bytes.resize(ends.empty() ? 0 : ends.back());
}

std::size_t DocColumn::allocated_bytes() const {
  return sizeof(DocColumn) + rows.allocated_bytes() + slots.allocated_bytes() +
         bytes.allocated_bytes() + ends.allocated_bytes();
}

const DocColumn* Doclist::find(ColumnId id) const {
  const auto found = std::find_if(columns.begin(), columns.end(),
                                  [id](const DocColumn& column) { return column.id == id; });
  return found == columns.end() ? nullptr : &*found;
}

Doclist Doclist::take(std::span<const std::uint32_t> rows) const {
  Doclist taken{.row_count = static_cast<std::uint32_t>(rows.size())};
  for (const DocColumn& column : columns) {
    DocColumn part = take_column(column, rows);
    if (part.size() > 0) {
      taken.columns.push_back(std::move(part));
    }
  }
  return taken;
}

std::size_t Doclist::allocated_bytes() const {
  std::size_t total = sizeof(Doclist);
  for (const DocColumn& column : columns) {
    total += column.allocated_bytes();
  }
  return total;
}

}  // namespace hermod
