#pragma once

#include <cstddef>
#include <vector>

#include "query/aggregate/group/group_table.h"
#include "query/aggregate/group/key_space.h"
#include "query/aggregate/group/table_memory.h"

namespace hermod::query {

/// The space of a dense table; null for any other.
const KeySpace* space_of(const GroupTable& table);

/// The groups that one worker has met. Rows go to a *window*, a dense table for the current
/// segment's labels or for a range of integers, whenever one covers their keys, and to a hash table
/// otherwise. A window that is left behind is merged into the next if that covers it, and
/// otherwise into the hash table, so strings are hashed once a segment and not once a row.
class WorkerGroups {
 public:
  /// Borrows all arguments.
  WorkerGroups(const GroupShape& shape, QueryContext& context, TableMemory& memory);

  /// A table with room for rows with these keys. Throws kMemoryLimit.
  GroupTable& table_for(Columns keys, std::size_t rows);
  /// Adds a partial to the hash table.
  void merge(const Batch& partial);

  /// Gives up the tables. One key may be in several.
  std::vector<GroupTablePtr> release();

 private:
  bool move_window_to(Columns keys);
  GroupTablePtr make_window(KeySpace space) const;
  /// For a window whose states have outgrown their memory.
  void evict_window();
  GroupTable& hash_table_for(Addition addition);

  const GroupShape& shape_;
  QueryContext& context_;
  TableMemory& memory_;
  GroupTablePtr window_;
  const KeySpace* window_space_ = nullptr;
  GroupTablePtr hash_table_;
  /// The places that windows may yet have. Rows earn them, so that clearing and scanning windows
  /// never costs more than hashing the rows would.
  std::size_t allowance_;
};

}  // namespace hermod::query
