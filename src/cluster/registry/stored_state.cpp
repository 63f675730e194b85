#include "cluster/registry/stored_state.h"

#include "cluster/random_id.h"
#include "proto/cluster.pb.h"
#include "table/catalog/records.h"

namespace hermod::cluster {
namespace {

using Lifetime = ZooKeeper::Lifetime;
using Step = ZooKeeper::Step;
using Watch = ZooKeeper::Watch;

constexpr std::uint32_t kFormatVersion = 1;

std::string member_path(const std::string& name) {
  return "/members/" + name;
}

std::string encode(const Member& member) {
  proto::Member stored;
  stored.set_url(member.url);
  stored.set_started(member.started);
  stored.set_cores(member.cores);
  stored.set_memory_limit_bytes(member.memory_limit_bytes);
  return stored.SerializeAsString();
}

/// Without the tables and objects.
std::string encode(const State& state) {
  proto::ClusterState stored;
  stored.set_version(kFormatVersion);
  stored.set_cluster_id(state.cluster_id);
  stored.set_next_id(state.next_id);
  for (const auto& [generation, placement] : state.placements) {
    proto::ClusterState::Placement& added = *stored.add_placements();
    added.set_generation(generation);
    added.mutable_owners()->Assign(placement.owners.begin(), placement.owners.end());
    added.mutable_epochs()->Assign(placement.epochs.begin(), placement.epochs.end());
  }
  stored.mutable_leaving()->Assign(state.leaving.begin(), state.leaving.end());
  for (const auto& [generation, discarded] : state.discarded) {
    proto::ClusterState::Discarded& added = *stored.add_discarded();
    added.set_generation(generation);
    added.set_shards(discarded.shards);
    added.set_time(discarded.time);
  }
  return stored.SerializeAsString();
}

State decode_state(std::string_view bytes) {
  const auto stored = table::parse_stored<proto::ClusterState>(bytes);
  if (stored.version() != kFormatVersion) {
    fail(ErrorCode::kDamagedData,
         "the catalog in ZooKeeper has format {}, and this Hermod reads format {}",
         stored.version(), kFormatVersion);
  }
  State state{.cluster_id = stored.cluster_id(),
              .next_id = stored.next_id(),
              .leaving = {stored.leaving().begin(), stored.leaving().end()}};
  for (const proto::ClusterState::Placement& placement : stored.placements()) {
    state.placements[placement.generation()] = {
        .owners = {placement.owners().begin(), placement.owners().end()},
        .epochs = {placement.epochs().begin(), placement.epochs().end()}};
  }
  for (const proto::ClusterState::Discarded& discarded : stored.discarded()) {
    state.discarded[discarded.generation()] = {discarded.shards(), discarded.time()};
  }
  return state;
}

proto::CatalogEntry to_proto(const TableEntry& table) {
  proto::CatalogEntry entry;
  entry.set_id(table.id);
  proto::CatalogEntry::Table& stored = *entry.mutable_table();
  *stored.mutable_definition() = table::to_proto(*table.definition);
  stored.set_generation(table.generation);
  stored.set_previous(table.previous);
  stored.set_building(table.building);
  stored.set_builder(table.builder);
  stored.set_refreshed(table.refreshed);
  stored.set_rebuilt(table.rebuilt);
  return entry;
}

TableEntry table_of(const proto::CatalogEntry& entry) {
  const proto::CatalogEntry::Table& stored = entry.table();
  return {.id = entry.id(),
          .definition = table::from_proto(stored.definition()),
          .generation = stored.generation(),
          .previous = stored.previous(),
          .building = stored.building(),
          .builder = stored.builder(),
          .refreshed = stored.refreshed(),
          .rebuilt = stored.rebuilt()};
}

proto::CatalogEntry to_proto(table::ObjectKind kind, const table::StoredObject& object) {
  proto::CatalogEntry entry;
  entry.set_id(object.id);
  entry.mutable_object()->set_kind(static_cast<std::uint32_t>(kind));
  entry.mutable_object()->set_name(object.name);
  entry.mutable_object()->set_text(object.text);
  return entry;
}

void add_table(const TableEntry& table, State& state) {
  state.tables[table.definition->name] = table;
  for (const Generation generation : {table.generation, table.previous, table.building}) {
    if (generation != kNoGeneration) {
      state.placements[generation].table = table.definition->name;
    }
  }
}

template <typename Map>
bool has(const Map& map, const typename Map::key_type& key,
         const typename Map::mapped_type& value) {
  const auto found = map.find(key);
  return found != map.end() && found->second == value;
}

}  // namespace

StoredState::StoredState(ZooKeeper& zookeeper) : zookeeper_(zookeeper) {
  const State founded{.cluster_id = fmt::format("{:012x}", random_id() >> 16)};
  zookeeper.create(kCatalog, encode(founded), Lifetime::kLasting);
  zookeeper.create("/members", "", Lifetime::kLasting);
}

bool StoredState::join(const Member& member) {
  zookeeper_.create(member_path(member.name), encode(member), Lifetime::kSession);
  const std::optional<ZooKeeper::Node> node = zookeeper_.get(member_path(member.name), Watch::kNo);
  return node && node->session == zookeeper_.session();
}

bool StoredState::beat(ZooKeeper& zookeeper, const Member& member) {
  const Step step{Step::Kind::kSet, member_path(member.name), encode(member)};
  return zookeeper.commit({&step, 1});
}

std::string StoredState::shared_secret() {
  const std::string proposed = fmt::format("{:016x}{:016x}", random_id(), random_id());
  zookeeper_.create("/secret", proposed, Lifetime::kLasting);
  return zookeeper_.get("/secret", Watch::kNo).value().data;
}

View StoredState::load() {
  View view;
  while (!load_state(view)) {
  }
  load_members();
  view.members = members_;
  return view;
}

/// False if it changed while it was read.
bool StoredState::load_state(View& view) {
  const std::optional<ZooKeeper::Node> node = zookeeper_.get(kCatalog, Watch::kOnce);
  if (!node) {
    fail(ErrorCode::kUnavailable, "ZooKeeper has lost the cluster's catalog");
  }
  const ZooKeeper::Children children = zookeeper_.children(kCatalog, Watch::kNo);
  if (children.version != node->version || !load_entries(children.names)) {
    return false;
  }
  view.version = node->version;
  view.state = decode_state(node->data);
  for (const auto& [name, entry] : entries_) {
    if (const auto* table = std::get_if<TableEntry>(&entry)) {
      add_table(*table, view.state);
    } else {
      const auto& [kind, object] = std::get<Object>(entry);
      view.state.objects[{kind, object.name}] = object;
    }
  }
  return true;
}

bool StoredState::load_entries(const std::vector<std::string>& names) {
  const std::set<std::string> listed(names.begin(), names.end());
  std::erase_if(entries_, [&](const auto& entry) { return !listed.contains(entry.first); });
  for (const std::string& name : names) {
    if (entries_.contains(name)) {
      continue;
    }
    const std::optional<ZooKeeper::Node> node = zookeeper_.get(kCatalog + "/" + name, Watch::kNo);
    if (!node) {
      return false;
    }
    const auto entry = table::parse_stored<proto::CatalogEntry>(node->data);
    if (entry.has_table()) {
      entries_[name] = table_of(entry);
    } else {
      entries_[name] = Object(static_cast<table::ObjectKind>(entry.object().kind()),
                              {entry.id(), entry.object().name(), entry.object().text()});
    }
  }
  return true;
}

void StoredState::load_members() {
  const ZooKeeper::Children children = zookeeper_.children("/members", Watch::kOnce);
  if (children.list_version == members_version_) {
    return;
  }
  Members members;
  for (const std::string& name : children.names) {
    if (const std::optional<ZooKeeper::Node> node = zookeeper_.get(member_path(name), Watch::kNo)) {
      const auto stored = table::parse_stored<proto::Member>(node->data);
      members[node->session] = {node->session,    name,           stored.url(),
                                stored.started(), stored.cores(), stored.memory_limit_bytes()};
    }
  }
  members_ = std::move(members);
  members_version_ = children.list_version;
}

bool StoredState::save(const View& before, const State& after) {
  std::vector<Step> steps = {{Step::Kind::kSet, kCatalog, encode(after), before.version}};
  for (const auto& [name, entry] : entries_) {
    const auto* table = std::get_if<TableEntry>(&entry);
    const auto* object = std::get_if<Object>(&entry);
    if (table != nullptr
            ? !has(after.tables, table->definition->name, *table)
            : !has(after.objects, {object->first, object->second.name}, object->second)) {
      steps.push_back({Step::Kind::kRemove, kCatalog + "/" + name});
    }
  }
  const auto add = [&](const proto::CatalogEntry& entry) {
    const std::string path = fmt::format("{}/{}-{}", kCatalog, entry.id(), before.version + 1);
    steps.push_back({Step::Kind::kCreate, path, entry.SerializeAsString()});
  };
  for (const auto& [name, table] : after.tables) {
    if (!has(before.state.tables, name, table)) {
      add(to_proto(table));
    }
  }
  for (const auto& [key, object] : after.objects) {
    if (!has(before.state.objects, key, object)) {
      add(to_proto(key.first, object));
    }
  }
  return zookeeper_.commit(steps);
}

}  // namespace hermod::cluster
