#include "table/catalog/catalog.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/time.h"
#include "table/catalog/records.h"
#include "table/remote/upkeep.h"

namespace hermod::table {
namespace {

constexpr std::uint64_t kFormatVersion = 1;
constexpr std::int64_t kReplyLifetime = kOneDay;

// The first byte of each key. docs/formats.md has the rest.
constexpr std::string_view kVersionKey = "v";
constexpr std::string_view kLastIdKey = "i";
constexpr std::string_view kSyncedKey = "s";
constexpr std::string_view kNamePrefix = "t";
constexpr std::string_view kDroppedFolderPrefix = "g";
constexpr char kPeriodicTag = 'p';
constexpr char kUpkeepTag = 'u';
constexpr char kManifestTag = 'm';
constexpr char kObjectTag = 'o';
constexpr char kRowTag = 'k';
constexpr char kReplyTag = 'r';

std::string encode_number(std::uint64_t number) {
  Bytes bytes;
  put_varint(bytes, number);
  return std::string(view_of(bytes));
}

std::uint64_t decode_number(std::string_view bytes) {
  return ByteReader(bytes).varint();
}

/// No varint is the start of another, so a table's keys lie together.
std::string prefix_of(char tag, std::uint64_t owner) {
  return tag + encode_number(owner);
}

std::string name_key(std::string_view name) {
  return std::string(kNamePrefix).append(name);
}

std::string object_prefix(ObjectKind kind) {
  return prefix_of(kObjectTag, static_cast<std::uint8_t>(kind));
}

void put_manifest(KeyValueStore::Changes& changes, TableId table, const proto::Manifest& manifest) {
  changes.emplace(prefix_of(kManifestTag, table), manifest.SerializeAsString());
  std::optional<std::string>& mark = changes[prefix_of(kPeriodicTag, table)];
  if (from_proto(manifest.definition())->has_periodic_jobs()) {
    mark = encode_number(table);
  }
  std::optional<std::string>& upkeep = changes[prefix_of(kUpkeepTag, table)];
  if (const Due due = earliest(offload_due(manifest), retention_due(manifest))) {
    upkeep = encode_number(*due);
  }
}

void put_object(KeyValueStore::Changes& changes, ObjectKind kind, const StoredObject& object) {
  proto::StoredObject stored;
  stored.set_id(object.id);
  stored.set_text(object.text);
  changes.emplace(object_prefix(kind) + object.name, stored.SerializeAsString());
}

Reply decode_reply(std::string_view bytes) {
  const auto stored = parse_stored<proto::StoredReply>(bytes);
  return {stored.time(), stored.reply()};
}

/// RocksDB takes keys much faster in order. Most comparisons need only the first eight bytes.
std::vector<std::pair<std::uint64_t, const KeyRows::value_type*>> in_key_order(
    const KeyRows& rows) {
  std::vector<std::pair<std::uint64_t, const KeyRows::value_type*>> sorted;
  sorted.reserve(rows.size());
  for (const auto& entry : rows) {
    std::uint64_t head = 0;
    entry.first.copy(reinterpret_cast<char*>(&head), sizeof head);
    sorted.emplace_back(__builtin_bswap64(head), &entry);
  }
  std::sort(sorted.begin(), sorted.end(), [](const auto& left, const auto& right) {
    return left.first != right.first ? left.first < right.first
                                     : left.second->first < right.second->first;
  });
  return sorted;
}

}  // namespace

Catalog::Catalog(KeyValueStore::Options options, const Clock& clock)
    : clock_(clock), store_(with_expiry(std::move(options))) {
  const std::uint64_t version = number_at(kVersionKey).value_or(kFormatVersion);
  if (version != kFormatVersion) {
    fail(ErrorCode::kDamagedData, "the catalog has format {}, and this Hermod reads format {}",
         version, kFormatVersion);
  }
}

KeyValueStore::Options Catalog::with_expiry(KeyValueStore::Options options) const {
  options.expired = [this](std::string_view key, std::string_view value) {
    proto::StoredReply stored;
    return key.starts_with(kReplyTag) &&
           stored.ParseFromArray(value.data(), static_cast<int>(value.size())) &&
           has_expired({.time = stored.time()});
  };
  return options;
}

std::optional<std::uint64_t> Catalog::number_at(std::string_view key) {
  const std::optional<std::string> value = store_.get(key);
  return value ? std::optional(decode_number(*value)) : std::nullopt;
}

std::uint64_t Catalog::take_id(KeyValueStore::Changes& changes) {
  std::optional<std::string>& last = changes[std::string(kLastIdKey)];
  const std::uint64_t id = (last ? decode_number(*last) : number_at(kLastIdKey).value_or(0)) + 1;
  last = encode_number(id);
  changes.emplace(kVersionKey, encode_number(kFormatVersion));
  return id;
}

void Catalog::note_synced(KeyValueStore::Changes& changes, wal::Position synced) {
  changes.emplace(kSyncedKey, encode_number(std::max(synced, known_synced())));
}

wal::Position Catalog::known_synced() {
  return number_at(kSyncedKey).value_or(0);
}

std::optional<TableId> Catalog::find_table(std::string_view name) {
  return number_at(name_key(name));
}

std::map<std::string, TableId> Catalog::tables() {
  std::map<std::string, TableId> ids;
  for (const auto& [name, value] : store_.scan(kNamePrefix)) {
    ids.emplace_hint(ids.end(), name, decode_number(value));
  }
  return ids;
}

std::vector<TableId> Catalog::tables_with_periodic_jobs() {
  std::vector<TableId> ids;
  for (const auto& [key, value] : store_.scan({&kPeriodicTag, 1})) {
    ids.push_back(decode_number(value));
  }
  return ids;
}

TableId Catalog::add_table(const TableDefinition& definition) {
  return add_table(empty_manifest(definition));
}

TableId Catalog::add_table(const proto::Manifest& manifest) {
  const std::lock_guard lock(mutex_);
  KeyValueStore::Changes changes;
  const TableId id = take_id(changes);
  changes.emplace(name_key(manifest.definition().name()), encode_number(id));
  put_manifest(changes, id, manifest);
  store_.write(changes);
  return id;
}

std::optional<proto::Manifest> Catalog::manifest(TableId table) {
  const std::optional<std::string> value = store_.get(prefix_of(kManifestTag, table));
  return value ? std::optional(parse_stored<proto::Manifest>(*value)) : std::nullopt;
}

void Catalog::save_manifest(TableId table, const proto::Manifest& manifest, wal::Position synced) {
  KeyValueStore::Changes changes;
  put_manifest(changes, table, manifest);
  const std::lock_guard lock(mutex_);
  note_synced(changes, synced);
  store_.write(changes);
}

void Catalog::purge_table(TableId table, wal::Position synced) {
  forget_rows(table);
  store_.erase_prefix(prefix_of(kReplyTag, table));

  const std::lock_guard lock(mutex_);
  KeyValueStore::Changes changes;
  const std::optional<proto::Manifest> stored = manifest(table);
  if (stored && find_table(stored->definition().name()) == table) {
    changes.emplace(name_key(stored->definition().name()), std::nullopt);
  }
  changes.emplace(prefix_of(kManifestTag, table), std::nullopt);
  changes.emplace(prefix_of(kPeriodicTag, table), std::nullopt);
  changes.emplace(prefix_of(kUpkeepTag, table), std::nullopt);
  if (stored && !stored->remote().folder().empty()) {
    changes.emplace(std::string(kDroppedFolderPrefix) + stored->remote().folder(),
                    stored->remote().SerializeAsString());
  }
  note_synced(changes, synced);
  store_.write(changes);
}

bool Catalog::is_new() {
  return number_at(kLastIdKey).value_or(0) <= kRejectsId;
}

void Catalog::adopt(std::span<const AdoptedTable> tables) {
  const std::lock_guard lock(mutex_);
  KeyValueStore::Changes changes;
  for (const AdoptedTable& table : tables) {
    proto::Manifest manifest = *table.manifest;
    manifest.clear_positions();
    for (StoredObject source : table.sources) {
      const std::uint64_t old_id = std::exchange(source.id, take_id(changes));
      // A name may have passed to another table's source between their offloads.
      if (changes.contains(object_prefix(ObjectKind::kSource) + source.name)) {
        source.name += fmt::format("_{}", source.id);
      }
      put_object(changes, ObjectKind::kSource, source);
      for (proto::SourcePosition position : table.manifest->positions()) {
        if (position.source() == old_id) {
          position.set_source(source.id);
          *manifest.add_positions() = std::move(position);
        }
      }
    }
    const TableId id = take_id(changes);
    changes.emplace(name_key(manifest.definition().name()), encode_number(id));
    put_manifest(changes, id, manifest);
  }
  store_.write(changes);
}

std::map<TableId, std::int64_t> Catalog::upkeep_times() {
  std::map<TableId, std::int64_t> times;
  for (const auto& [id, due] : store_.scan({&kUpkeepTag, 1})) {
    times.emplace(decode_number(id), static_cast<std::int64_t>(decode_number(due)));
  }
  return times;
}

std::vector<proto::RemoteState> Catalog::dropped_folders() {
  std::vector<proto::RemoteState> states;
  for (const auto& [folder, state] : store_.scan(kDroppedFolderPrefix)) {
    states.push_back(parse_stored<proto::RemoteState>(state));
  }
  return states;
}

void Catalog::forget_dropped_folder(std::string_view folder) {
  store_.write({{std::string(kDroppedFolderPrefix).append(folder), std::nullopt}});
}

std::vector<RowId> Catalog::find_rows(TableId table, std::span<const std::string_view> keys) {
  const std::string prefix = prefix_of(kRowTag, table);
  Bytes joined;
  for (const std::string_view key : keys) {
    joined.append(prefix);
    joined.append(key);
  }
  std::vector<std::string_view> prefixed;
  prefixed.reserve(keys.size());
  ByteReader reader(view_of(joined));
  for (const std::string_view key : keys) {
    prefixed.push_back(reader.bytes(prefix.size() + key.size()));
  }
  std::vector<RowId> rows(keys.size(), kNoRow);
  store_.get_many(prefixed, [&](std::size_t index, std::string_view value) {
    rows[index] = static_cast<RowId>(decode_number(value));
  });
  return rows;
}

void Catalog::save_rows(TableId table, const KeyRows& rows) {
  const std::string prefix = prefix_of(kRowTag, table);
  store_.write_bulk([&](const KeyValueStore::Put& put) {
    std::string key;
    Bytes value;
    for (const auto& [head, entry] : in_key_order(rows)) {
      key.assign(prefix).append(entry->first);
      value.clear();
      if (entry->second != kNoRow) {
        put_varint(value, entry->second);
      }
      put(key, view_of(value));
    }
  });
}

void Catalog::forget_rows(TableId table) {
  store_.erase_prefix(prefix_of(kRowTag, table));
}

void Catalog::compact_rows(TableId table) {
  store_.compact(prefix_of(kRowTag, table));
}

std::optional<Reply> Catalog::find_reply(TableId table, std::string_view key) {
  const std::optional<std::string> value = store_.get(prefix_of(kReplyTag, table).append(key));
  return value ? std::optional(decode_reply(*value)) : std::nullopt;
}

void Catalog::save_replies(TableId table, const Replies& replies) {
  std::map<std::string, std::string> sorted;
  for (const auto& [key, reply] : replies) {
    proto::StoredReply stored;
    stored.set_time(reply.time);
    stored.set_reply(reply.text);
    sorted.emplace(prefix_of(kReplyTag, table) + key, stored.SerializeAsString());
  }
  store_.write_bulk([&](const KeyValueStore::Put& put) {
    for (const auto& [key, value] : sorted) {
      put(key, value);
    }
  });
}

bool Catalog::has_expired(const Reply& reply) const {
  return clock_.timestamp() - reply.time > kReplyLifetime;
}

std::vector<StoredObject> Catalog::objects(ObjectKind kind) {
  std::vector<StoredObject> found;
  for (const auto& [name, value] : store_.scan(object_prefix(kind))) {
    const auto stored = parse_stored<proto::StoredObject>(value);
    found.push_back({stored.id(), name, stored.text()});
  }
  return found;
}

void Catalog::save_object(ObjectKind kind, StoredObject& object) {
  const std::lock_guard lock(mutex_);
  KeyValueStore::Changes changes;
  if (object.id == 0) {
    object.id = take_id(changes);
  }
  put_object(changes, kind, object);
  store_.write(changes);
}

void Catalog::remove_object(ObjectKind kind, std::string_view name) {
  store_.write({{object_prefix(kind).append(name), std::nullopt}});
}

}  // namespace hermod::table
