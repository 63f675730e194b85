#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/time.h"
#include "table/definition.h"
#include "table/store.h"

namespace hermod::cluster {

/// A node's ZooKeeper session. A node that comes back is another member.
using MemberId = std::uint64_t;
inline constexpr MemberId kNobody = 0;

struct Member {
  MemberId id = kNobody;
  std::string name;
  std::string url;
  Timestamp started = 0;
  std::uint32_t cores = 0;
  std::uint64_t memory_limit_bytes = 0;
};

using Members = std::map<MemberId, Member>;

/// One set of shards. A table has one, and a refresh makes it another. Never used again.
using Generation = std::uint64_t;
inline constexpr Generation kNoGeneration = 0;

struct ShardId {
  Generation generation = kNoGeneration;
  std::uint32_t number = 0;

  auto operator<=>(const ShardId&) const = default;
};

struct TableEntry {
  /// Never used again, even for the same name.
  std::uint64_t id = 0;
  table::DefinitionPtr definition;
  /// What queries and writes go to.
  Generation generation = kNoGeneration;
  /// What ROLLBACK goes back to.
  Generation previous = kNoGeneration;
  /// What a refresh is filling, for as long as `builder` lives.
  Generation building = kNoGeneration;
  MemberId builder = kNobody;
  Timestamp refreshed = 0;
  Timestamp rebuilt = 0;

  bool operator==(const TableEntry&) const = default;
};

/// Who has the shards of one generation.
struct Placement {
  std::string table;
  std::vector<MemberId> owners;
  /// Each rises whenever its shard changes hands, and fences the owners before out of storage.
  std::vector<std::uint32_t> epochs;

  bool operator==(const Placement&) const = default;
};

/// A generation that no table has any more, and whose files are still in storage.
struct Discarded {
  std::uint32_t shards = 0;
  Timestamp time = 0;

  bool operator==(const Discarded&) const = default;
};

/// All that the nodes agree on. It changes as a whole, by compare-and-set.
struct State {
  /// Random. It keeps clusters apart that share brokers or storage.
  std::string cluster_id;
  /// For tables, generations, views and sources.
  std::uint64_t next_id = 1;
  std::map<std::string, TableEntry, std::less<>> tables;
  std::map<std::pair<table::ObjectKind, std::string>, table::StoredObject> objects;
  std::map<Generation, Placement> placements;
  /// Members that are handing their shards over, and get no more.
  std::set<MemberId> leaving;
  std::map<Generation, Discarded> discarded;

  /// The present entry of the same table. Throws kUnknownTable if it has been dropped.
  const TableEntry& require_table(const TableEntry& known) const;
  TableEntry& require_table(const TableEntry& known);

  bool operator==(const State&) const = default;
};

/// The cluster at one version. The members were read after the state, so an owner that is not
/// among them is dead.
struct View {
  std::int32_t version = 0;
  State state;
  Members members;

  // Each is null if there is none.
  const TableEntry* find_table(std::string_view name) const;
  const TableEntry* table_of(Generation generation) const;
  const Member* owner_of(ShardId shard) const;

  /// Throws kUnknownTable.
  const TableEntry& require_table_of(Generation generation) const;
  /// "shard 2 of logs".
  std::string describe(ShardId shard) const;
  /// Of the shard's log in Kafka.
  std::string topic_of(ShardId shard) const;
  /// Of its manifests and segments in storage.
  std::string folder_of(ShardId shard) const;
};

using ViewPtr = std::shared_ptr<const View>;

}  // namespace hermod::cluster
