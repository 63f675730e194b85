#include "cluster/table/writing.h"

#include "base/hash.h"
#include "cluster/log/chunk.h"
#include "cluster/log/shard_rows.h"
#include "cluster/random_id.h"
#include "cluster/shard/methods.h"
#include "table/reconcile.h"

namespace hermod::cluster {
namespace {

using Outcome = table::WriteResult::Outcome;
/// By shard.
using Records = std::map<std::uint32_t, proto::LogRecord>;

// What a shard keeps under an idempotency key is what came of its own rows. If any were refused,
// the reply that sums up all shards is kept as well.
constexpr char kRowsKey = 'w';
constexpr char kReplyKey = 'r';

/// Records for the shards of one generation, on their way.
class Dispatch {
 public:
  Dispatch(const TableServices& services, ViewPtr view, Generation generation)
      : services_(services), view_(std::move(view)), generation_(generation) {}

  /// Returns the outcomes of those that are awaited, by shard.
  std::map<std::uint32_t, proto::RecordOutcome> send(Records records, Timestamp arrival_time) {
    std::vector<NewRecord> encoded;
    std::vector<std::uint32_t> awaited;
    for (auto& [shard, record] : records) {
      record.set_catalog_version(view_->version);
      record.set_arrival_time(arrival_time);
      // Waiting for large ones keeps a bulk load from running ahead of the shards.
      record.set_is_awaited(record.is_awaited() || !record.rows().doubtful().empty() ||
                            record.ByteSizeLong() > kChunkBytes);
      if (record.is_awaited()) {
        awaited.push_back(shard);
      }
      encoded.push_back({view_->topic_of({generation_, shard}), id_, record.SerializeAsString()});
      record = proto::LogRecord();
    }
    try {
      services_.log.append(encoded);
    } catch (const Error& error) {
      fail(error.code(),
           "{}. The write may have reached some shards; with an Idempotency-Key it can be sent "
           "again safely",
           error.what());
    }
    encoded.clear();
    try {
      return outcomes_of(std::move(awaited));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnavailable) {
        throw;
      }
      fail(error.code(),
           "{}. The write is in Kafka and will take effect; with an Idempotency-Key it can be sent "
           "again to learn how",
           error.what());
    }
  }

 private:
  std::map<std::uint32_t, proto::RecordOutcome> outcomes_of(
      std::vector<std::uint32_t> shards) const {
    std::map<std::uint32_t, proto::RecordOutcome> outcomes;
    for (const std::uint32_t shard : shards) {
      outcomes[shard];
    }
    const auto ask = [&](const Member& owner, const proto::Shards& its) {
      proto::OutcomeRequest request;
      *request.mutable_shards() = its;
      request.set_record(id_);
      proto::OutcomeReply reply = services_.peers.call(owner, methods::kOutcome, request);
      for (int place = 0; place < its.numbers_size(); ++place) {
        outcomes.at(its.numbers(place)) = std::move(*reply.mutable_outcomes(place));
      }
    };
    if (!shards.empty()) {
      services_.router.for_each_owner(generation_, std::move(shards), ask);
    }
    return outcomes;
  }

  const TableServices& services_;
  const ViewPtr view_;
  const Generation generation_;
  const RecordId id_ = random_id();
};

/// One write.
class Writer {
 public:
  Writer(const TableServices& services, ViewPtr view, const TableEntry& table, table::Write write)
      : services_(services),
        view_(std::move(view)),
        table_(table),
        shards_(table.definition->shards),
        write_(std::move(write)) {}

  table::WriteResult from_source() {
    if (!table_.definition->query.empty()) {
      // Its offsets would go with the generation.
      fail(ErrorCode::kBadRequest,
           "in a cluster, a source cannot write to a table made by a query");
    }
    const std::uint32_t home = shard_of(write_.advances.front());
    if (!std::ranges::all_of(write_.advances,
                             [&](const auto& advance) { return shard_of(advance) == home; })) {
      // Its reader began before the table was made, with more shards than it knew.
      return {Outcome::kStalePosition};
    }
    Records records = split(home);
    proto::LogRecord record = std::move(records[home]);
    records.erase(home);
    for (auto& [shard, other] : records) {
      *record.add_to_relay() = std::move(*other.mutable_rows());
    }
    for (const table::SourceAdvance& advance : write_.advances) {
      proto::LogRecord::Advance& added = *record.add_advances();
      *added.mutable_to() = table::to_proto(advance.to);
      if (advance.from_offset) {
        added.set_from_offset(*advance.from_offset);
      }
    }
    add_rejects(record);
    record.set_is_awaited(true);
    records.clear();
    records[home] = std::move(record);
    return {send(std::move(records)).at(home).is_stale() ? Outcome::kStalePosition
                                                         : Outcome::kWritten};
  }

  table::WriteResult once(std::uint32_t unkeyed_shard) {
    Records records = split(unkeyed_shard);
    if (!write_.rejects.empty()) {
      add_rejects(records.empty() ? records[unkeyed_shard] : records.begin()->second);
    }
    table::WriteResult result{.refused = refused_in(send(std::move(records)))};
    result.reply = reply_for(result.refused);
    return result;
  }

  /// Each shard takes its part once, so sending it all again completes a write that was cut short.
  table::WriteResult idempotently() {
    const auto home = static_cast<std::uint32_t>(hash_bytes(write_.idempotency_key) % shards_);
    Records records = split(home);
    add_rejects(records[home]);
    records[home].set_reply(reply_for({}));
    // Other rows under the same key must find it, whichever shards they go to.
    for (std::uint32_t shard = 0; shard < shards_; ++shard) {
      if (shard == home || table_.definition->has_key()) {
        records[shard].set_idempotency_key(kRowsKey + write_.idempotency_key);
        records[shard].set_is_awaited(true);
      }
    }
    const std::map<std::uint32_t, proto::RecordOutcome> outcomes = send(std::move(records));
    std::vector<table::RefusedRow> refused = refused_in(outcomes);
    const proto::RecordOutcome whole =
        refused.empty() ? outcomes.at(home) : keep_reply(home, refused);
    if (whole.is_repeated()) {
      return {.outcome = Outcome::kRepeated, .reply = whole.reply()};
    }
    return {.refused = std::move(refused), .reply = whole.reply()};
  }

 private:
  std::uint32_t shard_of(const table::SourceAdvance& advance) const {
    return static_cast<std::uint32_t>(advance.to.partition) % shards_;
  }

  Records split(std::uint32_t unkeyed_shard) {
    Records records;
    for (proto::ShardRows& rows : split_by_shard(write_, *table_.definition, unkeyed_shard)) {
      proto::LogRecord& record = records[rows.shard()];
      *record.mutable_rows() = std::move(rows);
    }
    write_.rows.columns.clear();
    return records;
  }

  void add_rejects(proto::LogRecord& record) {
    for (table::Reject& reject : write_.rejects) {
      proto::LogRecord::Reject& added = *record.add_rejects();
      added.set_origin(std::move(reject.origin));
      added.set_reason(std::move(reject.reason));
      added.set_raw(std::move(reject.raw));
      added.set_row_count(reject.row_count);
    }
  }

  std::map<std::uint32_t, proto::RecordOutcome> send(Records records) const {
    return Dispatch(services_, view_, table_.generation)
        .send(std::move(records), write_.arrival_time.value_or(current_time()));
  }

  static std::vector<table::RefusedRow> refused_in(
      const std::map<std::uint32_t, proto::RecordOutcome>& outcomes) {
    std::vector<table::RefusedRow> refused;
    for (const auto& [shard, outcome] : outcomes) {
      for (const proto::RecordOutcome::Refusal& row : outcome.refused()) {
        refused.push_back(
            {row.row_of_write(), row.reason(), static_cast<table::RefusedRow::Cause>(row.cause())});
      }
    }
    std::ranges::sort(refused, {}, &table::RefusedRow::row);
    return refused;
  }

  std::string reply_for(std::span<const table::RefusedRow> refused) const {
    return write_.make_reply ? write_.make_reply(refused) : std::string();
  }

  proto::RecordOutcome keep_reply(std::uint32_t home,
                                  std::vector<table::RefusedRow>& refused) const {
    // They may be of an earlier write with other rows, whose reply then comes back.
    std::erase_if(refused,
                  [&](const table::RefusedRow& row) { return row.row >= write_.rows.row_count; });
    Records records;
    records[home].set_idempotency_key(kReplyKey + write_.idempotency_key);
    records[home].set_reply(reply_for(refused));
    records[home].set_is_awaited(true);
    return send(std::move(records)).at(home);
  }

  const TableServices& services_;
  const ViewPtr view_;
  const TableEntry& table_;
  const std::uint32_t shards_;
  table::Write write_;
};

}  // namespace

ViewPtr agree_on_schema(Registry& registry, const TableEntry& table, const table::Write& write) {
  const ViewPtr known = registry.view();
  const SchemaPtr current = known->state.require_table(table).definition->schema;
  const SchemaPtr needed = table::reconcile(current, write);
  if (needed == nullptr || needed == current) {
    return needed != nullptr ? known : nullptr;
  }
  bool fits = false;
  const ViewPtr changed = registry.change([&](State& state) {
    table::DefinitionPtr& definition = state.require_table(table).definition;
    const SchemaPtr next = table::reconcile(definition->schema, write);
    fits = next != nullptr;
    if (fits && next != definition->schema) {
      definition = std::make_shared<table::TableDefinition>(table::with_schema(*definition, next));
    }
  });
  return fits ? changed : nullptr;
}

table::WriteResult write_to_logs(const TableServices& services, const TableEntry& table,
                                 table::Write write, std::uint64_t turn) {
  const ViewPtr view = agree_on_schema(services.registry, table, write);
  if (view == nullptr) {
    return {Outcome::kSchemaMoved};
  }
  const bool is_from_source = !write.advances.empty();
  const bool is_idempotent = !write.idempotency_key.empty();
  Writer writer(services, view, view->state.require_table(table), std::move(write));
  if (is_from_source) {
    return writer.from_source();
  }
  return is_idempotent ? writer.idempotently() : writer.once(turn % table.definition->shards);
}

void load(const TableServices& services, Generation generation, const Doclist& rows) {
  const ViewPtr view = services.registry.view();
  const std::uint32_t shards = view->require_table_of(generation).definition->shards;
  Records records;
  for (std::uint32_t shard = 0; shard < std::min(shards, rows.row_count); ++shard) {
    std::vector<std::uint32_t> own;
    for (std::uint32_t row = shard; row < rows.row_count; row += shards) {
      own.push_back(row);
    }
    *records[shard].mutable_rows() = plain_rows(rows.take(own), shard);
    records[shard].set_is_awaited(true);
  }
  Dispatch(services, view, generation).send(std::move(records), current_time());
}

}  // namespace hermod::cluster
