#include "cluster/shard/replica.h"

#include "base/log.h"
#include "cluster/log/shard_rows.h"
#include "cluster/random_id.h"
#include "cluster/shard/relay.h"
#include "storage/remote/object_store.h"
#include "table/catalog/records.h"

namespace hermod::cluster {
namespace {

using Outcome = table::WriteResult::Outcome;

// A table stores positions under the ids of its sources, which count up from 1. These lie beyond.
constexpr std::uint64_t kOwnLog = std::uint64_t{1} << 62;
/// For what the shards of a generation have relayed, with each shard as a partition.
constexpr std::uint64_t relays_of(Generation generation) {
  return kOwnLog + generation;
}

/// Leaves room for the suffix within the longest name of a table.
constexpr std::size_t kLocalNameBytes = 200;

/// Rebuilds and refreshes are run for all shards at once, by the cluster.
table::TableOptions local_options(table::TableOptions options) {
  options.rebuild_every = {};
  options.refresh_every = {};
  return options;
}

table::TableDefinition local_definition(table::TableDefinition definition, std::uint64_t tenure) {
  definition.name = fmt::format("{}/{:x}", definition.name.substr(0, kLocalNameBytes), tenure);
  definition.shards = 1;
  definition.query.clear();
  definition.options = local_options(definition.options);
  return definition;
}

proto::LogRecord record_of(const LogEntry& entry, const View& view, ShardId shard) {
  proto::LogRecord record;
  if (entry.loss.empty()) {
    return table::parse_stored<proto::LogRecord>(entry.bytes);
  }
  log::error("{}: {}", view.describe(shard), entry.loss);
  record.set_arrival_time(current_time());
  proto::LogRecord::Reject& notice = *record.add_rejects();
  notice.set_origin("the log of " + view.describe(shard));
  notice.set_reason(entry.loss);
  return record;
}

std::string encode_outcome(const proto::LogRecord& record,
                           std::span<const table::RefusedRow> refused) {
  proto::RecordOutcome outcome;
  outcome.set_reply(record.reply());
  for (const table::RefusedRow& row : refused) {
    if (const proto::ShardRows::Doubtful* doubtful = find_doubtful(record.rows(), row.row)) {
      proto::RecordOutcome::Refusal& refusal = *outcome.add_refused();
      refusal.set_row_of_write(doubtful->row_of_write());
      refusal.set_reason(row.reason);
      refusal.set_cause(static_cast<std::uint32_t>(row.cause));
    }
  }
  return outcome.SerializeAsString();
}

table::SourcePosition stored_as(const LogPosition& position) {
  return {.source = kOwnLog, .next_offset = position.sequence, .fingerprint = position.fingerprint};
}

table::SourcePosition stored_as(const proto::LogRecord::Relay& relay) {
  return {relays_of(relay.generation()), static_cast<std::int32_t>(relay.shard()),
          relay.sequence()};
}

std::vector<index::RowSet> rows_to_delete(const table::Snapshot& snapshot,
                                          const proto::EndEditRequest& request) {
  std::map<std::uint64_t, std::string_view> by_segment;
  for (const proto::EndEditRequest::Deletion& deletion : request.deletions()) {
    by_segment[deletion.segment()] = deletion.rows();
  }
  std::vector<index::RowSet> rows;
  for (const table::SegmentEntry& entry : snapshot.segments) {
    const auto found = by_segment.find(entry.id);
    rows.push_back(found != by_segment.end() ? index::RowSet::parse(found->second)
                                             : index::RowSet());
  }
  return rows;
}

bool has_index(const table::TableDefinition& definition, const index::CoveringIndex& index) {
  return std::count(definition.indexes.begin(), definition.indexes.end(), index) > 0;
}

}  // namespace

Replica::Replica(const ShardServices& services, ShardId id, std::uint32_t epoch)
    : services_(services), id_(id), tenure_(random_id()) {
  const ViewPtr view = services.registry.view();
  table_ = services.database.take_over(local_definition(*definition_in(*view), tenure_),
                                       view->folder_of(id), epoch);
}

Replica::~Replica() {
  staged_ = nullptr;
  try {
    services_.database.drop_table(table_->name());
  } catch (const Error& error) {
    log::warn("the files of a shard that has gone stay until the next start: {}", error.what());
  }
}

table::DefinitionPtr Replica::definition_in(const View& view) const {
  return view.require_table_of(id_.generation).definition;
}

table::SnapshotPtr Replica::snapshot() const {
  const std::lock_guard lock(held_back_mutex_);
  return held_back_ != nullptr ? held_back_ : table_->snapshot();
}

void Replica::hold_back(table::SnapshotPtr before) {
  const std::lock_guard lock(held_back_mutex_);
  held_back_.swap(before);
}

void Replica::check_not_spoilt() const {
  if (is_spoilt_) {
    fail(ErrorCode::kNotReady, "it is being opened again");
  }
}

LogPosition Replica::position() const {
  const std::vector<table::SourcePosition> stored = table_->positions(kOwnLog);
  return stored.empty() ? LogPosition() : LogPosition{stored[0].next_offset, stored[0].fingerprint};
}

table::SourceAdvance Replica::advance_to(const table::SourcePosition& position) const {
  for (const table::SourcePosition& stored : table_->positions(position.source)) {
    if (stored.partition == position.partition) {
      return {stored.next_offset, position};
    }
  }
  return {std::nullopt, position};
}

bool Replica::has_taken(const proto::LogRecord::Relay& relay) const {
  return advance_to(stored_as(relay)).from_offset >= relay.sequence();
}

/// Columns are only ever added or widened, so the newest schema holds the rows of every older one.
table::Write Replica::with_schema_of(const View& view, table::Write write) const {
  write.decoded_against = table_->schema();
  write.schema = definition_in(view)->schema;
  return write;
}

table::WriteResult Replica::write(table::Write write, const View& view) {
  table::WriteResult result = table_->write(with_schema_of(view, std::move(write)));
  HERMOD_CHECK(result.outcome != Outcome::kSchemaMoved);
  return result;
}

std::optional<proto::RecordOutcome> Replica::apply(LogEntry entry) {
  const std::lock_guard turn(turn_);
  check_not_spoilt();
  proto::LogRecord record = record_of(entry, *services_.registry.view(), id_);
  std::string().swap(entry.bytes);
  const ViewPtr view = services_.registry.view_at_least(record.catalog_version());

  proto::RecordOutcome outcome;
  if (record.has_relay() && has_taken(record.relay())) {
    outcome.set_is_repeated(true);
  } else {
    outcome = take(record, entry.after, *view);
  }
  if (outcome.is_repeated() || outcome.is_stale()) {
    write({.advances = {advance_to(stored_as(entry.after))}}, *view);
  }
  return record.is_awaited() ? std::optional(std::move(outcome)) : std::nullopt;
}

proto::RecordOutcome Replica::take(proto::LogRecord& record, const LogPosition& after,
                                   const View& view) {
  table::Write rows = write_of(record.rows());
  // It cannot wait for room, which the writers who wait for it may be holding.
  Reservation memory(services_.database.memory().ingest);
  memory.force_resize(rows.rows.allocated_bytes() + record.ByteSizeLong());
  rows.arrival_time = record.arrival_time();
  rows.idempotency_key = record.idempotency_key();
  rows.advances.push_back(advance_to(stored_as(after)));
  if (record.has_relay()) {
    rows.advances.push_back(advance_to(stored_as(record.relay())));
  }
  for (const proto::LogRecord::Advance& advance : record.advances()) {
    rows.advances.push_back(
        {advance.has_from_offset() ? std::optional(advance.from_offset()) : std::nullopt,
         table::from_proto(advance.to())});
  }
  // The table of a shard only counts its rejects.
  for (const proto::LogRecord::Reject& reject : record.rejects()) {
    rows.rejects.push_back({.row_count = reject.row_count()});
  }
  rows.describe_row = [](std::uint32_t /*row*/) { return table::Reject(); };
  // Called only if the table takes the record, and before it stores the position. So no manifest
  // can be past a record whose relays are not in their logs.
  rows.make_reply = [&](std::span<const table::RefusedRow> refused) {
    relay(services_.log, view, id_, after.sequence, record, refused);
    return encode_outcome(record, refused);
  };

  const table::WriteResult result = write(std::move(rows), view);
  auto outcome = table::parse_stored<proto::RecordOutcome>(result.reply);
  outcome.set_is_repeated(result.outcome == Outcome::kRepeated);
  outcome.set_is_stale(result.outcome == Outcome::kStalePosition);
  return outcome;
}

void Replica::follow_catalog(const table::CheckRunning& check) {
  const std::lock_guard following(following_mutex_);
  const table::DefinitionPtr wanted = definition_in(*services_.registry.view());
  const table::DefinitionPtr present = table_->definition();
  if (*wanted->schema != *present->schema) {
    const std::lock_guard turn(turn_);
    write({}, *services_.registry.view());
  }
  if (local_options(wanted->options) != present->options) {
    table_->set_options(local_options(wanted->options));
  }
  for (const index::CoveringIndex& index : present->indexes) {
    if (!has_index(*wanted, index)) {
      table_->drop_index(index.name);
    }
  }
  for (const index::CoveringIndex& index : wanted->indexes) {
    if (!has_index(*present, index)) {
      table_->create_index(index, check);
    }
  }
}

void Replica::publish() {
  try {
    services_.database.publish(table_->name());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kForbidden) {
      throw;
    }
    is_spoilt_ = true;
    fail(ErrorCode::kNotReady, "another node has taken it over");
  }
}

std::uint64_t Replica::edit(proto::BeginEditRequest::Kind kind, const Decide& decide) {
  // Storage that is away should fail the statement now, while that costs nothing.
  services_.storage.list(services_.registry.view()->folder_of(id_));
  const std::lock_guard turn(turn_);
  check_not_spoilt();
  bool is_changing = false;
  try {
    const std::uint64_t deleted = change(kind, [&](const table::SnapshotPtr& snapshot) {
      proto::EndEditRequest request = decide(snapshot);
      is_changing = request.has_update() || !request.deletions().empty();
      hold_back(is_changing ? snapshot : nullptr);
      return request;
    });
    if (is_changing) {
      publish();
      hold_back(nullptr);
    }
    return deleted;
  } catch (const Error&) {
    // Only the storage knows whether the edit counts.
    is_spoilt_ = is_spoilt_ || is_changing;
    throw;
  }
}

std::uint64_t Replica::change(proto::BeginEditRequest::Kind kind, const Decide& decide) {
  if (kind == proto::BeginEditRequest::DELETE) {
    return table_->delete_rows([&](const table::SnapshotPtr& snapshot) {
      return rows_to_delete(*snapshot, decide(snapshot));
    });
  }
  table_->update([&](const table::SnapshotPtr& snapshot) {
    const proto::EndEditRequest request = decide(snapshot);
    const ViewPtr view = services_.registry.view_at_least(request.shards().catalog_version());
    return with_schema_of(*view, write_of(request.update()));
  });
  return 0;
}

}  // namespace hermod::cluster
