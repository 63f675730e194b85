#include "table/dropped_tables.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>

#include "base/log.h"
#include "table/remote/dropped_folders.h"

namespace hermod::table {
namespace {

/// No table has this id.
constexpr std::uint64_t kCleanerId = 0;
constexpr std::chrono::seconds kCleaningInterval(5);

}  // namespace

std::vector<TableId> marked_as_dropped(storage::FileSystem& files, const Layout& layout) {
  std::vector<TableId> ids;
  if (files.kind_of(layout.dropped()) == storage::FileSystem::Kind::kMissing) {
    // Some ways of copying a directory leave out the empty ones within it.
    return ids;
  }
  for (const std::string& name : files.list(layout.dropped())) {
    if (TableId id = 0; absl::SimpleAtoi(name, &id)) {
      ids.push_back(id);
    }
  }
  return ids;
}

DroppedTables::DroppedTables(Environment& environment, OpenTables& tables)
    : environment_(environment), tables_(tables) {
  for (const TableId id : marked_as_dropped(environment.files, environment.layout)) {
    dropped_[id] = tables.hide(id);
    has_unsynced_markers_ = true;
  }
  // The replay skips their records, which the binlog then lets go of.
  sync_markers();
}

void DroppedTables::drop(TableId id) {
  const absl::Cleanup clean = [this] { clean_up(); };
  const Lock lock(mutex_);
  environment_.files.create(environment_.layout.drop_marker(id));
  has_unsynced_markers_ = true;
  if (const LocalTablePtr& table = dropped_[id] = tables_.hide(id)) {
    table->refuse_changes();
  }
  sync_markers();
}

void DroppedTables::make_durable() {
  const Lock lock(mutex_);
  sync_markers();
}

void DroppedTables::sync_markers() {
  if (has_unsynced_markers_) {
    environment_.files.sync_directory(environment_.layout.dropped());
    has_unsynced_markers_ = false;
  }
}

void DroppedTables::clean_up() {
  const Lock lock(mutex_);
  std::erase_if(dropped_, [&](const auto& entry) {
    try {
      return try_remove(entry.first, entry.second);
    } catch (const Error& error) {
      log::warn("a dropped table is not yet fully removed: {}", error.what());
      return false;
    }
  });
  if (!dropped_.empty()) {
    environment_.scheduler.schedule(JobKind::kFlush, kCleanerId,
                                    environment_.clock.now() + kCleaningInterval,
                                    [this] { clean_up(); });
  }
}

bool DroppedTables::try_remove(TableId id, const LocalTablePtr& table) {
  storage::FileSystem& files = environment_.files;
  const Layout& layout = environment_.layout;
  sync_markers();
  // First all that frees space, since the catalog may need some.
  const bool is_unread = table == nullptr || table->discard();
  if (is_unread) {
    storage::remove_tree(files, layout.table(id));
    files.sync_directory(layout.tables());
  }
  environment_.binlog.trim();
  if (!is_unread) {
    return false;
  }
  environment_.catalog.purge_table(id, environment_.binlog.synced_position());
  schedule_folder_removal(environment_);
  files.remove(layout.drop_marker(id));
  tables_.forget(id);
  return true;
}

}  // namespace hermod::table
