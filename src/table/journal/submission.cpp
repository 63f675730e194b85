#include "table/journal/submission.h"

#include <algorithm>

#include "metrics/metrics.h"
#include "table/journal/rejects.h"
#include "table/keys/resolution.h"
#include "table/reconcile.h"
#include "wal/doclist_codec.h"

namespace hermod::table {
namespace {

using Outcome = WriteResult::Outcome;

}  // namespace

Submission::Submission(Environment& environment, Journal& journal, Write write)
    : environment_(environment),
      journal_(journal),
      write_(std::move(write)),
      row_count_(write_.rows.row_count) {
  const DefinitionPtr current = journal.definition();
  const TableDefinition expected = write_.schema ? with_schema(*current, write_.schema) : *current;
  partitioning_ = expected.partitioning;
  if (!expected.has_key()) {
    HERMOD_CHECK(write_.increments.columns.empty() && write_.cleared.empty());
    prepare_rows(std::move(write_.rows), expected);
  }
}

void Submission::prepare_rows(Doclist rows, const TableDefinition& definition) {
  const auto shared = std::make_shared<const Doclist>(std::move(rows));
  payload_ = wal::Payload(wal::compress(*shared));
  record_.pieces = split_into_pieces(shared, definition, journal_.next_turn());
  if (definition.has_key()) {
    record_.keyed_rows = shared;
  }
}

void Submission::append(const Journal::Lock& lock, Journal& rejects_journal,
                        const std::function<SnapshotPtr()>& snapshot) {
  if (is_repeated(lock) || is_stale(lock)) {
    return;
  }
  const DefinitionPtr current = journal_.definition();
  SchemaPtr schema = reconcile(current->schema, write_);
  if (schema != nullptr && current->has_key()) {
    schema = resolve_keys(*current, schema, snapshot);
  }
  if (schema != nullptr && schema != current->schema) {
    record_.definition = std::make_shared<TableDefinition>(with_schema(*current, schema));
  }
  const TableDefinition& next = record_.definition ? *record_.definition : *current;
  if (schema == nullptr || next.partitioning != partitioning_) {
    result_.outcome = Outcome::kSchemaMoved;
    return;
  }
  for (const SourceAdvance& advance : write_.advances) {
    record_.positions.push_back(advance.to);
  }
  make_reply();
  append_record(lock, rejects_journal);
}

bool Submission::is_repeated(const Journal::Lock& lock) {
  if (write_.idempotency_key.empty()) {
    return false;
  }
  std::optional<Reply> first = journal_.find_reply(lock, write_.idempotency_key);
  if (first) {
    result_ = {.outcome = Outcome::kRepeated, .reply = std::move(first->text)};
  }
  return first.has_value();
}

bool Submission::is_stale(const Journal::Lock& lock) {
  for (const SourceAdvance& advance : write_.advances) {
    const Positions& positions = journal_.positions(lock);
    const auto stored = positions.find({advance.to.source, advance.to.partition});
    const auto offset =
        stored == positions.end() ? std::nullopt : std::optional(stored->second.next_offset);
    if (offset != advance.from_offset) {
      result_.outcome = Outcome::kStalePosition;
      return true;
    }
  }
  return false;
}

SchemaPtr Submission::resolve_keys(const TableDefinition& definition, const SchemaPtr& schema,
                                   const std::function<SnapshotPtr()>& snapshot) {
  KeyIndex& keys = journal_.keys();
  const auto& operations = write_.operations;
  if (std::find(operations.begin(), operations.end(), RowOperation::kPatch) != operations.end()) {
    keys.note_patch();
  }
  const EditSetting setting{
      .now = environment_.clock.timestamp(),
      .schema_owner = environment_.holds_shards ? SchemaOwner::kCluster : SchemaOwner::kTable};
  Resolution resolved = resolve(write_, schema, keys, snapshot, setting);
  for (const RefusedRow& refused : resolved.refused) {
    if (!write_.describe_row) {
      fail(ErrorCode::kInvalidValue, "{}", refused.reason);
    }
    write_.rejects.push_back(write_.describe_row(refused.row));
    write_.rejects.back().reason = refused.reason;
  }
  for (const KeyChange& change : resolved.changes) {
    if (change.before != kNoRow) {
      record_.superseded.push_back(change.before);
    }
  }
  record_.key_changes = std::move(resolved.changes);
  result_.refused = std::move(resolved.refused);
  prepare_rows(std::move(resolved.rows), definition);
  return resolved.schema;
}

void Submission::make_reply() {
  if (write_.make_reply) {
    result_.reply = write_.make_reply(result_.refused);
  }
  if (!write_.idempotency_key.empty()) {
    record_.idempotency_key = write_.idempotency_key;
    record_.reply = {environment_.clock.timestamp(), result_.reply};
  }
}

void Submission::append_record(const Journal::Lock& lock, Journal& rejects_journal) {
  Bytes compressed_rejects;
  Record rejects;
  Journal::Lock rejects_lock;
  if (has_rejects()) {
    HERMOD_CHECK(&rejects_journal != &journal_);
    const auto rows = std::make_shared<const Doclist>(
        reject_rows(write_.rejects, journal_.definition()->name, environment_.clock.timestamp()));
    compressed_rejects = wal::compress(*rows);
    rejects.pieces = split_into_pieces(rows, *rejects_journal.definition(), 0);
    rejects_lock = rejects_journal.lock();
  }
  const std::string header = header_of(journal_.table(), record_, view_of(compressed_rejects));
  ticket_ = environment_.binlog.append(header, payload_, journal_.last_pending(lock));
  record_.ticket = ticket_;
  journal_.add(lock, std::move(record_));
  if (has_rejects()) {
    rejects.ticket = ticket_;
    rejects_journal.add(rejects_lock, std::move(rejects));
  }
}

WriteResult Submission::finish() {
  payload_ = wal::Payload();
  if (result_.outcome == Outcome::kWritten) {
    // The journal holds the binlog from here on, and only for as long as it must.
    environment_.binlog.sync(std::exchange(ticket_, {}));
    const DefinitionPtr definition = journal_.definition();
    const std::string_view name = definition->name;
    const std::string_view label =
        environment_.holds_shards ? name.substr(0, name.rfind('/')) : name;
    metrics::count_ingested_rows(label, row_count_ - result_.refused.size());
    std::uint64_t rejected = 0;
    for (const Reject& reject : write_.rejects) {
      rejected += reject.row_count;
    }
    metrics::count_rejected_rows(label, rejected);
  }
  return std::move(result_);
}

}  // namespace hermod::table
