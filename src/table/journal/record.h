#pragma once

#include <string>
#include <vector>

#include "table/catalog/catalog.h"
#include "table/journal/piece.h"
#include "table/keys/key_index.h"
#include "table/write.h"
#include "wal/binlog.h"

namespace hermod::proto {
class RecordHeader;
}  // namespace hermod::proto

namespace hermod::table {

/// What one binlog record does to one table. A write and a replay make the same.
struct Record {
  wal::Ticket ticket;
  /// Null unless it changes.
  DefinitionPtr definition;
  std::vector<Piece> pieces;
  std::vector<SourcePosition> positions;
  std::string idempotency_key;
  Reply reply;

  // On a table with a key.
  DoclistPtr keyed_rows;
  std::vector<KeyChange> key_changes;
  std::vector<RowId> superseded;
};

/// `rejects` is a compressed doclist for `_rejects`.
std::string header_of(TableId table, const Record& record, std::string_view rejects);

/// `definition` is the table's before the record.
Record replayed_record(const proto::RecordHeader& header, std::string_view payload,
                       const wal::Ticket& ticket, const TableDefinition& definition);

}  // namespace hermod::table
