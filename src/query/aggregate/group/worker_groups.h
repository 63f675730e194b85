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
/// otherwise. Groups of different segments meet in a hash table in the end, so a string is hashed
/// once a segment and not once a row.
class WorkerGroups {
 public:
  /// Borrows all arguments.
  WorkerGroups(const GroupShape& shape, QueryContext& context, TableMemory& memory);

  /// A table with room for rows with these keys. Throws kMemoryLimit.
  GroupTable& table_for(Columns keys, std::size_t rows);
  /// Adds a partial: to the hash table, if there are keys.
  void merge(const Batch& partial);

  /// Gives up the tables. One key may be in several.
  std::vector<GroupTablePtr> release();

 private:
  bool move_window_to(Columns keys);
  GroupTablePtr make_window(KeySpace space) const;
  void leave_window();
  void merge_into_hash_table(GroupTablePtr table);
  /// For a window whose states have outgrown their memory.
  void evict(GroupTablePtr window);
  GroupTable& hash_table_for(Addition addition);

  const GroupShape& shape_;
  QueryContext& context_;
  TableMemory& memory_;
  GroupTablePtr window_;
  const KeySpace* window_space_ = nullptr;
  /// A few windows that were left behind wait for those that other workers have of the same
  /// segments: merged by label first, their strings are read once and not once a worker.
  std::vector<GroupTablePtr> past_windows_;
  GroupTablePtr hash_table_;
  /// The places that windows may yet have. Rows earn them, so that clearing and scanning windows
  /// never costs more than hashing the rows would.
  std::size_t allowance_;
};

}  // namespace hermod::query
