#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "cluster/registry/view.h"
#include "cluster/registry/zookeeper.h"

namespace hermod::cluster {

/// The view as ZooKeeper holds it, under the root:
///
///   catalog            proto::ClusterState. Its version is the view's.
///   catalog/ID-V       proto::CatalogEntry, written at version V and never changed
///   members/NAME       proto::Member, ephemeral
///   secret             unless the settings give one
///
/// It remembers what it has read, and so reads only what has changed. One thread at a time.
class StoredState {
 public:
  static inline const std::string kCatalog = "/catalog";

  /// Founds the cluster if the root is empty. The session must outlive this.
  explicit StoredState(ZooKeeper& zookeeper);

  /// Makes the member's node, or finds that this session has. False if another has the name.
  bool join(const Member& member);
  /// A write, which only a living member can make. False if its node is gone.
  static bool beat(ZooKeeper& zookeeper, const Member& member);
  std::string shared_secret();

  /// Sets watches on the state and on the members.
  View load();
  /// `before` must be what load() returned last. False if there has been a change since.
  bool save(const View& before, const State& after);

 private:
  using Object = std::pair<table::ObjectKind, table::StoredObject>;
  using Entry = std::variant<TableEntry, Object>;

  bool load_state(View& view);
  bool load_entries(const std::vector<std::string>& names);
  void load_members();

  ZooKeeper& zookeeper_;
  /// By the names of their nodes.
  std::map<std::string, Entry> entries_;
  Members members_;
  std::optional<std::int32_t> members_version_;
};

}  // namespace hermod::cluster
