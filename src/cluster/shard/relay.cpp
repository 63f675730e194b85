#include "cluster/shard/relay.h"

#include "cluster/log/shard_rows.h"
#include "cluster/random_id.h"
#include "table/journal/rejects.h"

namespace hermod::cluster {
namespace {

std::vector<table::Reject> rejects_of(const proto::LogRecord& record,
                                      std::span<const table::RefusedRow> refused) {
  std::vector<table::Reject> rejects;
  for (const proto::LogRecord::Reject& reject : record.rejects()) {
    rejects.push_back({reject.origin(), reject.reason(), reject.raw()});
  }
  for (const table::RefusedRow& row : refused) {
    table::Reject& reject = rejects.emplace_back(table::Reject{.reason = row.reason});
    if (const proto::ShardRows::Doubtful* doubtful = find_doubtful(record.rows(), row.row)) {
      reject.origin = doubtful->origin();
      reject.raw = doubtful->raw();
    }
  }
  return rejects;
}

}  // namespace

const proto::ShardRows::Doubtful* find_doubtful(const proto::ShardRows& rows, std::uint32_t row) {
  const auto found =
      std::partition_point(rows.doubtful().begin(), rows.doubtful().end(),
                           [row](const auto& doubtful) { return doubtful.row() < row; });
  return found != rows.doubtful().end() && found->row() == row ? &*found : nullptr;
}

void relay(Log& log, const View& view, ShardId from, std::int64_t sequence,
           proto::LogRecord& record, std::span<const table::RefusedRow> refused) {
  std::vector<NewRecord> records;
  const auto add = [&](Generation generation, proto::ShardRows rows) {
    proto::LogRecord relayed;
    relayed.set_catalog_version(record.catalog_version());
    relayed.set_arrival_time(record.arrival_time());
    relayed.mutable_relay()->set_generation(from.generation);
    relayed.mutable_relay()->set_shard(from.number);
    relayed.mutable_relay()->set_sequence(sequence);
    const ShardId to{generation, rows.shard()};
    *relayed.mutable_rows() = std::move(rows);
    records.push_back({view.topic_of(to), random_id(), relayed.SerializeAsString()});
  };
  for (proto::ShardRows& rows : *record.mutable_to_relay()) {
    add(from.generation, std::move(rows));
  }
  if (const std::vector<table::Reject> rejects = rejects_of(record, refused); !rejects.empty()) {
    const std::string& table_name = view.require_table_of(from.generation).definition->name;
    add(view.find_table(table::kRejectsTable)->generation,
        plain_rows(table::reject_rows(rejects, table_name, record.arrival_time()), 0));
  }
  log.append(records);
}

}  // namespace hermod::cluster
