#include "cluster/census.h"

#include "cluster/peers/router.h"
#include "cluster/shard/methods.h"
#include "ingest/kafka/stored_source.h"

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;

std::optional<std::int64_t> value_if(bool is_set, std::int64_t value) {
  return is_set ? std::optional(value) : std::nullopt;
}

proto::NodeStatus::Source to_proto(const ingest::SourceStatus& source) {
  proto::NodeStatus::Source sent;
  sent.set_name(source.name);
  sent.set_table(source.table);
  sent.set_brokers(source.brokers);
  sent.set_topic(source.topic);
  sent.set_state(source.state);
  sent.set_error(source.error);
  sent.set_skipped(source.skipped);
  if (source.partition) {
    sent.set_partition(*source.partition);
  }
  if (source.next_offset) {
    sent.set_next_offset(*source.next_offset);
  }
  if (source.lag) {
    sent.set_lag(*source.lag);
  }
  return sent;
}

ingest::SourceStatus from_proto(const proto::NodeStatus::Source& sent) {
  return {.name = sent.name(),
          .table = sent.table(),
          .brokers = sent.brokers(),
          .topic = sent.topic(),
          .partition = value_if(sent.has_partition(), sent.partition()),
          .next_offset = value_if(sent.has_next_offset(), sent.next_offset()),
          .lag = value_if(sent.has_lag(), sent.lag()),
          .state = sent.state(),
          .error = sent.error(),
          .skipped = sent.skipped()};
}

void describe(const proto::NodeStatus& owner, ShardId id, query::ShardStatus& row) {
  row.state = "opening";
  for (const proto::NodeStatus::Shard& shard : owner.shards()) {
    if (ShardId{shard.generation(), shard.number()} == id) {
      row.state = shard.state();
      row.error = shard.error();
      row.row_count = value_if(shard.has_row_count(), shard.row_count());
      row.bytes = value_if(shard.has_bytes(), shard.bytes());
      row.segments = value_if(shard.has_segments(), shard.segments());
    }
  }
}

}  // namespace

Census::Census(Registry& registry, Peers& peers, const Host& host, const ingest::Readers& readers,
               const MemoryBudget& memory)
    : registry_(registry), peers_(peers), host_(host), readers_(readers), memory_(memory) {
  peers.serve(methods::kStatus,
              [this](const proto::Nothing&, const CheckRunning&) { return own_status(); });
}

proto::NodeStatus Census::own_status() const {
  proto::NodeStatus status;
  status.set_memory_bytes(memory_.used());
  for (const ShardPtr& shard : host_.all()) {
    *status.add_shards() = shard->status();
  }
  for (const ingest::SourceStatus& source : readers_.status()) {
    *status.add_sources() = to_proto(source);
  }
  return status;
}

std::map<MemberId, proto::NodeStatus> Census::ask_all(const View& view) {
  std::mutex mutex;
  std::map<MemberId, proto::NodeStatus> answers;
  for_each_member(view, [&](const Member& member) {
    proto::NodeStatus answer = peers_.call(member, methods::kStatus, {}, give_up_after(1s));
    const std::lock_guard lock(mutex);
    answers[member.id] = std::move(answer);
  });
  return answers;
}

std::vector<query::NodeStatus> Census::nodes() {
  const ViewPtr view = registry_.fresh_view();
  const std::map<MemberId, proto::NodeStatus> answers = ask_all(*view);
  std::vector<query::NodeStatus> rows;
  for (const auto& [id, member] : view->members) {
    query::NodeStatus& row =
        rows.emplace_back(query::NodeStatus{.name = member.name,
                                            .url = member.url,
                                            .state = "silent",
                                            .started = member.started,
                                            .cores = member.cores,
                                            .memory_limit_bytes = member.memory_limit_bytes});
    if (const auto answer = answers.find(id); answer != answers.end()) {
      row.state = view->state.leaving.contains(id) ? "leaving" : "up";
      row.memory_bytes = answer->second.memory_bytes();
    }
  }
  std::ranges::sort(rows, {}, &query::NodeStatus::name);
  return rows;
}

std::vector<query::ShardStatus> Census::shards() {
  const ViewPtr view = registry_.fresh_view();
  const std::map<MemberId, proto::NodeStatus> answers = ask_all(*view);
  std::vector<query::ShardStatus> rows;
  for (const auto& [name, table] : view->state.tables) {
    for (std::uint32_t number = 0; number < table.definition->shards; ++number) {
      query::ShardStatus& row =
          rows.emplace_back(query::ShardStatus{.table = name, .shard = number, .state = "unknown"});
      const Member* owner = view->owner_of({table.generation, number});
      if (owner == nullptr) {
        continue;
      }
      row.node = owner->name;
      if (const auto answer = answers.find(owner->id); answer != answers.end()) {
        describe(answer->second, {table.generation, number}, row);
      }
    }
  }
  return rows;
}

std::vector<ingest::SourceStatus> Census::sources() {
  const ViewPtr view = registry_.fresh_view();
  // By name, then partition. A reader that knows none yet comes first.
  std::map<std::string, std::map<std::optional<std::int64_t>, ingest::SourceStatus>> reported;
  for (const auto& [member, answer] : ask_all(*view)) {
    for (const proto::NodeStatus::Source& sent : answer.sources()) {
      const ingest::SourceStatus source = from_proto(sent);
      reported[source.name][source.partition] = source;
    }
  }
  std::vector<ingest::SourceStatus> rows;
  for (const auto& [key, object] : view->state.objects) {
    if (key.first != table::ObjectKind::kSource) {
      continue;
    }
    const auto& partitions = reported[object.name];
    if (partitions.empty()) {
      rows.push_back({.name = object.name,
                      .table = ingest::StoredSource::decode(object).table,
                      .state = "connecting"});
    }
    for (const auto& [partition, source] : partitions) {
      // With more shards than partitions, some readers have nothing to do.
      if (partition || partitions.size() == 1 || !source.error.empty()) {
        rows.push_back(source);
      }
    }
  }
  return rows;
}

}  // namespace hermod::cluster
