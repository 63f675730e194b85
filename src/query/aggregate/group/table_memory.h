#pragma once

#include <cstddef>
#include <vector>

#include "query/aggregate/group/group_table.h"
#include "query/aggregate/group/partitions.h"
#include "query/context.h"

namespace hermod::query {

/// What a grouping computes.
struct GroupShape {
  std::vector<ExpressionPtr> keys;
  std::vector<AggregateCall> calls;
};

/// What is about to be added to a table.
struct Addition {
  std::size_t rows = 0;
  /// What saved states bring with them.
  std::size_t state_bytes = 0;
};

/// Decides whether the tables of one grouping may grow, and takes those that may not to disk.
/// Any thread may call.
class TableMemory {
 public:
  /// `level` is how often the groups have been partitioned already. Borrows the rest.
  TableMemory(const GroupShape& shape, QueryContext& context, int level);

  /// Counts and reserves the room, unless the table would pass its share of the budget.
  [[nodiscard]] bool try_reserve(GroupTable& table, Addition addition) const;
  /// For a table that spilling cannot help: it may take the whole budget. Throws kMemoryLimit.
  void reserve(GroupTable& table, Addition addition) const;

  /// What one worker's table may hold before it spills.
  std::size_t share_bytes() const { return share_bytes_; }
  int level() const { return level_; }
  bool can_spill() const { return can_spill_; }
  SpilledGroups& spilled() { return spilled_; }

 private:
  [[noreturn]] void refuse(const GroupTable& table) const;

  const GroupShape& shape_;
  QueryContext& context_;
  const int level_;
  const bool can_spill_;
  const std::size_t share_bytes_;
  SpilledGroups spilled_;
};

}  // namespace hermod::query
