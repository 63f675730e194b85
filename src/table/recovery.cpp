#include "table/recovery.h"

#include "table/catalog/records.h"
#include "wal/log_files.h"

namespace hermod::table {
namespace {

/// The binlog is only trimmed up to what the catalog has, or for a dropped table. So this finds a
/// catalog that was removed, or put back from an older copy.
void check_catalog_is_current(Environment& environment, DroppedTables& dropped) {
  const auto files = wal::find_files(environment.files, environment.layout.binlog());
  if (!files.empty() && files.front().start > environment.catalog.known_synced() &&
      dropped.empty(dropped.hold())) {
    fail(ErrorCode::kDamagedData,
         "the catalog in {} is older than {}: it has lost writes. Restore a backup",
         environment.layout.catalog(), files.front().path);
  }
}

}  // namespace

void recover(Environment& environment, OpenTables& tables, DroppedTables& dropped) {
  // Null for those that were dropped.
  std::map<TableId, LocalTablePtr> replayed = {{kRejectsId, tables.rejects()}};
  const auto replay = [&](const wal::Ticket& ticket, const wal::Frame& frame) {
    const auto header = parse_stored<proto::RecordHeader>(frame.header);
    const auto [place, is_new] = replayed.try_emplace(header.table());
    if (is_new) {
      place->second = tables.find(header.table());
    }
    if (place->second != nullptr) {
      place->second->replay(header, frame.payload, ticket);
    }
    if (!header.rejects().empty()) {
      tables.rejects()->replay({}, header.rejects(), ticket);
    }
  };
  check_catalog_is_current(environment, dropped);
  environment.binlog.recover(environment.catalog.known_synced(), replay);
  for (const auto& [id, table] : replayed) {
    if (table != nullptr) {
      table->finish_replay();
    }
  }
  dropped.clean_up();
}

}  // namespace hermod::table
