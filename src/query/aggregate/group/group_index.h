#pragma once

#include <cstddef>
#include <vector>

#include "base/buffer.h"
#include "base/vector.h"
#include "query/aggregate/row_groups.h"

namespace hermod::query {

/// Numbers the distinct keys of rows. NULL is a key like any other.
class GroupIndex {
 public:
  virtual ~GroupIndex() = default;

  /// Every group's number is below this, even after so many more rows.
  virtual std::size_t bound_after(std::size_t rows) const = 0;
  /// The most that it holds during reserve(rows).
  virtual std::size_t bytes_for(std::size_t rows) const = 0;
  /// Makes room to locate so many more rows.
  virtual void reserve(std::size_t rows) = 0;

  /// Writes each row's group to `groups`, adding those that are new. There is at least one key.
  virtual void locate(Columns keys, GroupNumber* groups) = 0;

  /// Whether numbers below the bound may belong to no group. The caller must then keep track.
  virtual bool has_gaps() const { return false; }
  /// A vector for each key. They may outlive the index. Any thread may call.
  virtual std::vector<Vector> keys_of(GroupList groups) const = 0;
};

}  // namespace hermod::query
