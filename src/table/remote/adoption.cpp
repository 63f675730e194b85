#include "table/remote/adoption.h"

#include <map>

#include "base/log.h"
#include "table/catalog/records.h"
#include "table/remote/reply_files.h"
#include "table/remote/table_folder.h"
#include "table/remote/upkeep_jobs.h"

namespace hermod::table {
namespace {

struct Claimed {
  std::string folder;
  proto::PublishedManifest manifest;
};

/// By the table's name. Two folders have the same one if two servers wrote to one storage.
std::map<std::string, Claimed> claim_all(Remote& remote) {
  const std::vector<std::string> folders = table_folders(remote.store());
  std::vector<std::optional<proto::PublishedManifest>> manifests(folders.size());
  remote.workers().for_each(folders.size(), [&](std::size_t task, std::size_t /*worker*/) {
    TableFolder folder(remote, folders[task]);
    manifests[task] = folder.claim();
    if (manifests[task] && !manifests[task]->has_table()) {
      folder.erase();
      manifests[task].reset();
    }
  });

  std::map<std::string, Claimed> tables;
  for (std::size_t place = 0; place < folders.size(); ++place) {
    if (!manifests[place]) {
      continue;
    }
    Claimed other{folders[place], std::move(*manifests[place])};
    const std::string name = other.manifest.table().definition().name();
    Claimed& kept = tables[name];
    if (kept.folder.empty() || kept.manifest.published_at() < other.manifest.published_at()) {
      std::swap(kept, other);
    }
    if (!other.folder.empty()) {
      log::warn("the table {} is adopted from {}, and its older namesake in {} is left alone", name,
                kept.folder, other.folder);
    }
  }
  return tables;
}

}  // namespace

proto::Manifest adopted_manifest(const std::string& folder,
                                 const proto::PublishedManifest& claimed) {
  proto::Manifest manifest = claimed.table();
  proto::RemoteState& state = *manifest.mutable_remote();
  state.set_folder(folder);
  state.set_number(claimed.number());
  state.set_epoch(claimed.epoch());
  *state.mutable_files() = claimed.files();
  *state.mutable_replies() = claimed.replies();
  state.set_has_garbage(true);
  state.set_lacks_keys(!manifest.definition().primary_key().empty() &&
                       !manifest.segments().empty());
  return manifest;
}

TableId adopt_shard(Environment& environment, const TableDefinition& definition,
                    const std::string& path, std::uint64_t epoch) {
  TableFolder folder(*environment.remote, path);
  std::optional<proto::PublishedManifest> claimed = folder.claim(epoch);
  if (!claimed) {
    // Whoever else founds the folder at the same time writes the same, and the claims then decide.
    proto::PublishedManifest first;
    first.set_number(1);
    *first.mutable_table() = empty_manifest(definition);
    folder.offer(first);
    claimed = folder.claim(epoch);
  }
  if (!claimed || !claimed->has_table()) {
    fail(ErrorCode::kUnknownTable, "{} has been dropped", folder.url());
  }
  proto::Manifest manifest = adopted_manifest(path, *claimed);
  manifest.mutable_definition()->set_name(definition.name);
  const TableId id = environment.catalog.add_table(manifest);
  try {
    restore_replies(environment, id, *claimed);
  } catch (const Error&) {
    environment.catalog.purge_table(id, environment.binlog.synced_position());
    throw;
  }
  schedule_upkeep(environment, id, manifest);
  return id;
}

void adopt_tables(Environment& environment) {
  std::vector<Catalog::AdoptedTable> tables;
  for (const auto& [name, claimed] : claim_all(*environment.remote)) {
    Catalog::AdoptedTable& table = tables.emplace_back();
    table.manifest =
        std::make_shared<proto::Manifest>(adopted_manifest(claimed.folder, claimed.manifest));
    for (const proto::PublishedManifest::Source& source : claimed.manifest.sources()) {
      table.sources.push_back({source.id(), source.name(), source.text()});
    }
  }
  if (!tables.empty()) {
    environment.catalog.adopt(tables);
    log::info("adopted {} tables from {}", tables.size(), environment.remote->store().url());
  }
}

}  // namespace hermod::table
