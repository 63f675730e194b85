#include "table/backup.h"

#include <algorithm>

#include "table/plain_name.h"

namespace hermod::table {
namespace {

/// Returns the directories that it made.
std::vector<std::string> link_segments(Environment& environment, const Layout& target) {
  storage::FileSystem& files = environment.files;
  const std::vector<TableId> dropped = marked_as_dropped(files, environment.layout);
  for (const TableId id : dropped) {
    files.create(target.drop_marker(id));
  }
  std::vector<std::string> directories;
  for (const auto& [name, id] : environment.catalog.tables()) {
    const FileNames names = local_files_named_by(environment.catalog.manifest(id).value());
    if (names.empty() || std::count(dropped.begin(), dropped.end(), id) > 0) {
      continue;
    }
    files.make_directory(directories.emplace_back(target.table(id)));
    for (const std::string& file : names) {
      files.link(environment.layout.table(id) + "/" + file, target.table(id) + "/" + file);
    }
  }
  return directories;
}

void fill(Environment& environment, const Layout& target) {
  storage::FileSystem& files = environment.files;
  const std::vector parts = {target.root, target.binlog(), target.tables(), target.dropped()};
  for (const std::string& directory : parts) {
    files.make_directory(directory);
  }
  // While no manifest can change, none of their files can go, and the binlog has all the rest.
  wal::Ticket records;
  std::vector<std::string> directories;
  environment.catalog.store().checkpoint(target.catalog(), [&] {
    records = environment.binlog.hold_all();
    directories = link_segments(environment, target);
  });
  environment.binlog.copy(records, target.binlog());
  directories.insert(directories.end(), parts.begin(), parts.end());
  for (const std::string& directory : directories) {
    files.sync_directory(directory);
  }
}

}  // namespace

void make_backup(Environment& environment, DroppedTables& dropped, std::string_view name) {
  check_plain_name("a backup", name);
  storage::FileSystem& files = environment.files;
  const std::string backups = environment.layout.backups();
  const std::string finished = fmt::format("{}/{}", backups, name);
  // It is made among the temporary files, so that a crash leaves nothing that looks like a backup.
  const Layout partial{environment.layout.scratch() + "/backup"};

  const DroppedTables::Lock no_drops = dropped.hold();
  if (files.kind_of(finished) != storage::FileSystem::Kind::kMissing) {
    fail(ErrorCode::kAlreadyExists, "{} exists. Remove it, or choose another name", finished);
  }
  files.make_directory(backups);
  files.sync_directory(environment.layout.root);
  storage::remove_tree(files, partial.root);
  try {
    environment.job_log.record("backup", "", [&] { fill(environment, partial); });
  } catch (const Error&) {
    storage::remove_tree(files, partial.root);
    throw;
  }
  files.rename(partial.root, finished);
  files.sync_directory(environment.layout.scratch());
  files.sync_directory(backups);
}

}  // namespace hermod::table
