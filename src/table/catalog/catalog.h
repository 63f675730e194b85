#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/catalog/key_value_store.h"
#include "table/clock.h"
#include "table/database.h"
#include "table/ids.h"
#include "wal/frame.h"

namespace hermod::proto {
class Manifest;
class RemoteState;
}  // namespace hermod::proto

namespace hermod::table {

/// What a write with an idempotency key was told, and when.
struct Reply {
  std::int64_t time = 0;
  std::string text;
};

using Replies = absl::flat_hash_map<std::string, Reply>;
/// The live row of each key, or kNoRow for one that was deleted.
using KeyRows = absl::flat_hash_map<std::string, RowId>;

/// All that a node keeps in RocksDB. Changes are durable when they return. Any thread may call.
class Catalog {
 public:
  struct AdoptedTable {
    std::shared_ptr<const proto::Manifest> manifest;
    /// Under the ids that its positions have.
    std::vector<StoredObject> sources;
  };

  Catalog(KeyValueStore::Options options, const Clock& clock);

  KeyValueStore& store() { return store_; }

  /// A position that the binlog had synced at the latest flush or purge.
  wal::Position known_synced();

  std::optional<TableId> find_table(std::string_view name);
  std::map<std::string, TableId> tables();
  /// Those whose saved definitions have periodic jobs.
  std::vector<TableId> tables_with_periodic_jobs();
  /// Points the name at a new, empty table.
  TableId add_table(const TableDefinition& definition);
  /// The same, for one that has rows in storage.
  TableId add_table(const proto::Manifest& manifest);
  std::optional<proto::Manifest> manifest(TableId table);
  void save_manifest(TableId table, const proto::Manifest& manifest, wal::Position synced);
  /// Removes all of a dropped table, and its name unless a new table has that.
  void purge_table(TableId table, wal::Position synced);

  /// Whether no table, view or source has ever been made in it, but for `_rejects`.
  bool is_new();
  /// Adds them all at once. Tables and sources get new ids.
  void adopt(std::span<const AdoptedTable> tables);
  /// When offload or retention next has work, for the tables where they will.
  std::map<TableId, std::int64_t> upkeep_times();
  /// What purged tables have left in storage.
  std::vector<proto::RemoteState> dropped_folders();
  void forget_dropped_folder(std::string_view folder);

  // Keys and replies are saved just before their table's manifest. It does no harm if they get
  // there and it does not, since a replay sets every one of them again.

  /// kNoRow for a key that has none.
  std::vector<RowId> find_rows(TableId table, std::span<const std::string_view> keys);
  void save_rows(TableId table, const KeyRows& rows);
  void forget_rows(TableId table);
  /// Leaves no trace of deleted keys in the files.
  void compact_rows(TableId table);
  std::optional<Reply> find_reply(TableId table, std::string_view key);
  void save_replies(TableId table, const Replies& replies);
  bool has_expired(const Reply& reply) const;

  std::vector<StoredObject> objects(ObjectKind kind);
  /// Gives the object an id if it has none.
  void save_object(ObjectKind kind, StoredObject& object);
  void remove_object(ObjectKind kind, std::string_view name);

 private:
  KeyValueStore::Options with_expiry(KeyValueStore::Options options) const;
  std::optional<std::uint64_t> number_at(std::string_view key);
  std::uint64_t take_id(KeyValueStore::Changes& changes);
  void note_synced(KeyValueStore::Changes& changes, wal::Position synced);

  const Clock& clock_;
  KeyValueStore store_;
  /// Held from reading an entry to writing what follows from it.
  std::mutex mutex_;
};

}  // namespace hermod::table
