#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <list>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "table/local_table.h"

namespace hermod::table {

/// The tables that are in memory. It opens them from the catalog on demand, and past a bound on
/// their number or their footers closes those that have been idle longest. Any thread may call.
class OpenTables {
 public:
  /// Makes `_rejects` if the catalog is new.
  OpenTables(Environment& environment, std::size_t capacity);

  const LocalTablePtr& rejects() const { return rejects_; }
  /// Null if there is none, or it is hidden.
  LocalTablePtr find(std::string_view name);
  LocalTablePtr find(TableId id);
  std::vector<std::string> names();
  std::vector<LocalTablePtr> all_open();

  /// Takes a dropped table out of sight, while the catalog may still have it. Returns it if open.
  LocalTablePtr hide(TableId id);
  /// The catalog no longer has it.
  void forget(TableId id);

 private:
  using Order = std::list<LocalTablePtr>;

  LocalTablePtr find_or_open(TableId id);
  void close(Order::iterator place);
  bool has_too_many() const;
  /// Its caller holds one of the tables.
  void close_idle();

  Environment& environment_;
  const std::size_t capacity_;
  const LocalTablePtr rejects_;

  std::mutex mutex_;
  Order newest_first_;
  absl::flat_hash_map<TableId, Order::iterator> by_id_;
  absl::flat_hash_map<std::string_view, TableId> ids_;
  std::set<TableId> hidden_;
};

}  // namespace hermod::table
