#pragma once

#include <map>
#include <mutex>

#include "table/open_tables.h"

namespace hermod::table {

/// Drops tables without needing any free space. An empty marker file makes a drop durable; the
/// table's files and catalog entries go when they can, and the marker last. Any thread may call.
class DroppedTables {
 public:
  using Lock = std::unique_lock<std::mutex>;

  /// Hides the tables that have markers.
  DroppedTables(Environment& environment, OpenTables& tables);

  /// If this throws, the table may be gone or not, and may come back at the next start.
  void drop(TableId id);
  /// Throws unless every drop so far is durable. A name must not be used again before that.
  void make_durable();
  /// Removes what it can of the dropped tables, and schedules itself for the rest.
  void clean_up();

  /// Keeps tables from being dropped or removed.
  Lock hold() { return Lock(mutex_); }
  bool empty(const Lock&) const { return dropped_.empty(); }

 private:
  void sync_markers();
  bool try_remove(TableId id, const LocalTablePtr& table);

  Environment& environment_;
  OpenTables& tables_;
  std::mutex mutex_;
  /// With the table, if it was open.
  std::map<TableId, LocalTablePtr> dropped_;
  bool has_unsynced_markers_ = false;
};

/// The ids that have markers in a data directory.
std::vector<TableId> marked_as_dropped(storage::FileSystem& files, const Layout& layout);

}  // namespace hermod::table
