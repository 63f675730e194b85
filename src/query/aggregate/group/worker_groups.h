#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "query/aggregate/call_input.h"
#include "query/aggregate/group/deferred_rows.h"
#include "query/aggregate/group/group_table.h"
#include "query/aggregate/group/key_hasher.h"
#include "query/aggregate/group/key_space.h"
#include "query/aggregate/group/table_memory.h"

namespace hermod::query {

/// The space of a dense table; null for any other.
const KeySpace* space_of(const GroupTable& table);

/// The groups that one worker has met. Rows go to a *window*, a dense table for the current
/// segment's labels or for a range of integers, whenever one covers their keys, and to a hash table
/// otherwise. Groups of different segments meet in a hash table in the end, so a string is hashed
/// once a segment and not once a row.
///
/// Once the hash table has outgrown the cache and still grows fast, rows are deferred instead.
class WorkerGroups {
 public:
  /// Borrows all arguments.
  WorkerGroups(const GroupShape& shape, QueryContext& context, TableMemory& memory);

  /// Adds rows with these keys to the states of all calls but those with DISTINCT.
  void add(Columns keys, const Batch& rows);
  /// A table with room for rows with these keys. Throws kMemoryLimit.
  GroupTable& table_for(Columns keys, std::size_t rows);
  /// Adds a partial: to the hash table, if there are keys.
  void merge(const Batch& partial);

  /// Before the first row: makes room, if there is any, for the groups that are likely to come.
  void expect(std::size_t groups);

  std::size_t hashed_group_count() const { return hash_table_ ? hash_table_->bound() : 0; }
  std::size_t deferred_row_count() const { return deferred_ ? deferred_->row_count() : 0; }
  /// Whether the deferred rows are too few to be worth splitting the tables for.
  bool has_few_deferred_rows() const { return deferred_row_count() * kFewShare < row_count_; }
  /// Adds one of DeferredRows' partitions to other groups, once. Any thread may call.
  void pass_deferred_rows(std::size_t partition, WorkerGroups& target);
  /// Adds all deferred rows to its own tables, and defers no more.
  void stop_deferring();

  /// Gives up the tables. One key may be in several.
  std::vector<GroupTablePtr> release();

 private:
  static constexpr std::size_t kFewShare = 8;

  bool should_defer(Columns keys) const;
  void defer(Columns keys, const Batch& rows);
  GroupTable* window_for(Columns keys, std::size_t rows);
  void make_hash_table();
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

  /// For each call; none for one with DISTINCT.
  std::vector<std::optional<CallInput>> inputs_;
  std::size_t row_count_ = 0;

  bool may_defer_;
  /// Whether many rows of the hash table's last batch were of new groups.
  bool is_growing_fast_ = false;
  /// The columns of the rows that the calls read, rising. They are deferred after the keys.
  std::vector<std::size_t> used_columns_;
  std::unique_ptr<DeferredRows> deferred_;
  Reservation deferred_memory_;
  std::size_t unpassed_partitions_ = DeferredRows::kPartitions;
  /// Guards those two once rows are passed on.
  std::mutex passing_mutex_;
  KeyHasher hasher_;
};

}  // namespace hermod::query
