#include "table/remote/dropped_folders.h"

#include "base/log.h"
#include "table/dropped_tables.h"
#include "table/remote/table_folder.h"

namespace hermod::table {
namespace {

using Kind = TableFolder::Standing::Kind;

/// No table has this id.
constexpr std::uint64_t kRemoverId = 0;

/// Returns whether the folder may be erased: it may not if another server has adopted the table,
/// or is about to, as with a shard.
bool publish_drop(Environment& environment, proto::RemoteState state) {
  if (environment.holds_shards) {
    return false;
  }
  TableFolder folder(*environment.remote, state.folder());
  while (true) {
    const TableFolder::Standing standing = folder.standing(state);
    if (standing.kind == Kind::kGone) {
      return folder.is_unpublished();
    }
    if (standing.kind != Kind::kCurrent && !standing.newest.has_table()) {
      return true;
    }
    if (standing.kind == Kind::kOvertaken) {
      return false;
    }
    if (standing.kind == Kind::kAdvanced) {
      state.set_number(standing.newest.number());
      state.clear_pending_tokens();
    }
    proto::PublishedManifest dropped;
    dropped.set_number(state.number() + 1);
    dropped.set_epoch(state.epoch());
    dropped.set_token(environment.remote->new_token());
    state.add_pending_tokens(dropped.token());
    folder.offer(dropped);
  }
}

void remove_folders(Environment& environment) {
  for (const proto::RemoteState& state : environment.catalog.dropped_folders()) {
    for (const proto::RemoteFile& file : state.files()) {
      environment.remote->reader().forget(file.key(), file.bytes());
    }
    const std::lock_guard lock(environment.remote->drops_mutex());
    if (publish_drop(environment, state)) {
      TableFolder(*environment.remote, state.folder()).erase();
    }
    environment.catalog.forget_dropped_folder(state.folder());
  }
}

}  // namespace

void publish_drops(Environment& environment) {
  const std::lock_guard lock(environment.remote->drops_mutex());
  // A table that a query still reads is not yet purged, and has only its marker.
  const std::vector<TableId> marked = marked_as_dropped(environment.files, environment.layout);
  environment.files.sync_directory(environment.layout.dropped());
  for (const TableId id : marked) {
    const std::optional<proto::Manifest> manifest = environment.catalog.manifest(id);
    if (manifest && !manifest->remote().folder().empty()) {
      publish_drop(environment, manifest->remote());
    }
  }
  for (const proto::RemoteState& state : environment.catalog.dropped_folders()) {
    publish_drop(environment, state);
  }
}

void try_to_publish_drops(Environment& environment) {
  if (environment.remote == nullptr) {
    return;
  }
  try {
    publish_drops(environment);
  } catch (const Error& error) {
    log::warn("a dropped table stays in storage for now: {}", error.what());
  }
}

void schedule_folder_removal(Environment& environment) {
  if (environment.remote != nullptr) {
    environment.scheduler.schedule(JobKind::kOffload, kRemoverId, environment.clock.now(),
                                   [&environment] { remove_folders(environment); });
  }
}

}  // namespace hermod::table
