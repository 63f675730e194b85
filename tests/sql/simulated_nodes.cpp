#include "sql/simulated_nodes.h"

#include <utility>

#include "base/hash.h"
#include "query/fanout/answer.h"

namespace hermod::test {

std::vector<SimulatedNodes::Call> SimulatedNodes::take_calls() {
  const std::lock_guard lock(mutex_);
  return std::exchange(calls_, {});
}

std::optional<query::StoredTable> SimulatedNodes::pin(std::string_view table,
                                                      const table::CheckRunning& /*check*/) {
  const table::TablePtr found = database_.find_table(table);
  if (found == nullptr) {
    return std::nullopt;
  }
  const table::SnapshotPtr whole = found->snapshot();
  const auto spread = std::make_shared<query::Spread>(query::Spread{*this});
  spread->lease = whole;
  spread->table.set_name(found->name());
  for (const table::SegmentEntry& entry : whole->segments) {
    spread->live_rows += entry.live_rows();
  }
  for (std::uint32_t node = 0; node < kNodes; ++node) {
    proto::TablePart& part = spread->parts.emplace_back();
    part.set_number(node);
    part.add_shards(node);
  }
  {
    const std::lock_guard lock(mutex_);
    spread->table.set_pin(pinned_.size());
    pinned_[spread->table.pin()] = whole;
  }
  return query::StoredTable{snapshot_of(spread->table, spread->parts[0]), spread};
}

table::SnapshotPtr SimulatedNodes::snapshot_of(const proto::PinnedTable& table,
                                               const proto::TablePart& part) {
  std::unique_lock lock(mutex_);
  const table::SnapshotPtr whole(pinned_.at(table.pin()));
  lock.unlock();

  const auto own = std::make_shared<table::Snapshot>();
  own->definition = database_.table(table.name())->definition();
  for (table::SegmentEntry entry : whole->segments) {
    const auto hidden = std::make_shared<index::RowSet>();
    hidden->insert(*entry.deleted);
    for (index::RowNumber row = 0; row < entry.segment->row_count(); ++row) {
      if (hash_integer(row + entry.id) % kNodes != part.number()) {
        hidden->insert(row);
      }
    }
    entry.deleted = hidden;
    if (entry.live_rows() > 0) {
      own->segments.push_back(std::move(entry));
    }
  }
  return own;
}

void SimulatedNodes::ask(const proto::FragmentRequest& request, const query::ReplySink& take,
                         const table::CheckRunning& check) {
  if (on_request) {
    on_request(request, check);
  }
  Call call{request};
  const query::ReplySink send = [&](const proto::FragmentReply& reply) {
    call.reply_bytes += reply.ByteSizeLong();
    take(reply);
  };
  const auto is_abandoned = [&check] {
    check();
    return false;
  };
  send(query::answer_request(request, *this,
                             {.workers = Workers(database_.threads()),
                              .spill_directory = database_.scratch().path(),
                              .is_abandoned = is_abandoned},
                             running_, send));
  const std::lock_guard lock(mutex_);
  calls_.push_back(std::move(call));
}

}  // namespace hermod::test
