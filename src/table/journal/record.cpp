#include "table/journal/record.h"

#include "base/hash.h"
#include "table/catalog/records.h"
#include "table/keys/encoded_keys.h"
#include "wal/doclist_codec.h"

namespace hermod::table {
namespace {

/// A replayed record is never undone, so what the keys had before is left out.
std::vector<KeyChange> replayed_key_changes(const proto::RecordHeader& header, const Doclist& rows,
                                            const Schema& schema) {
  std::vector<KeyChange> changes;
  for (const std::string& key : header.deleted_keys()) {
    changes.push_back({.key = key});
  }
  const EncodedKeys keys(rows, schema);
  const DocColumn* ids = rows.find(kRowIdColumn);
  for (std::uint32_t row = 0; row < rows.row_count; ++row) {
    changes.push_back({.key = std::string(keys[row]), .after = ids->slots[row]});
  }
  return changes;
}

}  // namespace

std::string header_of(TableId table, const Record& record, std::string_view rejects) {
  proto::RecordHeader header;
  header.set_table(table);
  if (record.definition != nullptr) {
    *header.mutable_definition() = to_proto(*record.definition);
  }
  for (const SourcePosition& position : record.positions) {
    *header.add_positions() = to_proto(position);
  }
  if (!record.idempotency_key.empty()) {
    header.set_idempotency_key(record.idempotency_key);
    header.mutable_reply()->set_time(record.reply.time);
    header.mutable_reply()->set_reply(record.reply.text);
  }
  header.mutable_superseded_rows()->Assign(record.superseded.begin(), record.superseded.end());
  for (const KeyChange& change : record.key_changes) {
    if (change.after == kNoRow) {
      header.add_deleted_keys(change.key);
    }
  }
  header.set_rejects(std::string(rejects));
  return header.SerializeAsString();
}

Record replayed_record(const proto::RecordHeader& header, std::string_view payload,
                       const wal::Ticket& ticket, const TableDefinition& definition) {
  Record record{.ticket = ticket,
                .definition = header.has_definition() ? from_proto(header.definition()) : nullptr,
                .idempotency_key = header.idempotency_key(),
                .reply = {header.reply().time(), header.reply().reply()}};
  const TableDefinition& current = record.definition ? *record.definition : definition;
  const auto rows = std::make_shared<const Doclist>(wal::decompress(payload));
  record.pieces = split_into_pieces(rows, current, hash_integer(ticket.start()));
  for (const proto::SourcePosition& position : header.positions()) {
    record.positions.push_back(from_proto(position));
  }
  if (current.has_key()) {
    record.keyed_rows = rows;
    record.key_changes = replayed_key_changes(header, *rows, *current.schema);
    record.superseded.assign(header.superseded_rows().begin(), header.superseded_rows().end());
  }
  return record;
}

}  // namespace hermod::table
