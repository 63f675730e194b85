#include "cluster/query_network.h"

#include "cluster/shard/methods.h"
#include "query/fanout/answer.h"
#include "query/fanout/requests.h"

namespace hermod::cluster {

QueryNetwork::QueryNetwork(const TableServices& services, Leases& leases, Pins& own_pins,
                           table::Database& local, std::size_t fan_in)
    : services_(services), leases_(leases), own_pins_(own_pins), local_(local), fan_in_(fan_in) {
  services.peers.serve_stream(methods::kQuery, std::bind_front(&QueryNetwork::answer, this));
}

query::Spread QueryNetwork::pin_everywhere(const TableEntry& table, const CheckRunning& check) {
  const auto lease = std::make_shared<Lease>(leases_);
  query::Spread spread{.network = *this, .lease = lease};
  std::int32_t catalog_version = 0;
  // By address, so that nodes on one machine are neighbours in the merge tree.
  std::map<std::pair<std::string, MemberId>, std::set<std::uint32_t>> owned;
  std::mutex mutex;
  const auto pin_at = [&](const Member& owner, const proto::Shards& shards) {
    const proto::PinnedTotals totals =
        services_.peers.call(owner, methods::kPinForQuery, lease->request_to(owner, shards), check);
    const std::lock_guard lock(mutex);
    owned[{owner.url, owner.id}].insert(shards.numbers().begin(), shards.numbers().end());
    spread.live_rows += totals.live_rows();
    catalog_version = std::max(catalog_version, totals.catalog_version());
  };
  services_.router.for_all_owners(table.generation, pin_at, check);

  spread.table.set_name(table.definition->name);
  spread.table.set_generation(table.generation);
  spread.table.set_catalog_version(catalog_version);
  spread.table.set_pin(lease->id());
  for (const auto& [owner, shards] : owned) {
    proto::TablePart& part = spread.parts.emplace_back();
    part.set_number(spread.parts.size() - 1);
    part.set_member(owner.second);
    part.mutable_shards()->Assign(shards.begin(), shards.end());
  }
  return spread;
}

std::optional<query::StoredTable> QueryNetwork::pin(std::string_view table,
                                                    const CheckRunning& check) {
  const ViewPtr view = services_.registry.fresh_view();
  const TableEntry* entry = view->find_table(table);
  if (entry == nullptr) {
    return std::nullopt;
  }
  const auto spread = std::make_shared<query::Spread>(pin_everywhere(*entry, check));
  const auto found = std::ranges::find_if(spread->parts, std::bind_front(&Network::is_own, this));
  const proto::TablePart own = found != spread->parts.end() ? *found : proto::TablePart();
  const table::SnapshotPtr snapshot = snapshot_of(spread->table, own);
  // The statement is bound to this snapshot's columns, which may be newer than any owner knows.
  spread->table.set_catalog_version(services_.registry.view()->version);
  const bool is_all_here = spread->parts.size() == 1 && !own.shards().empty();
  return query::StoredTable{snapshot, is_all_here ? nullptr : spread};
}

bool QueryNetwork::is_own(const proto::TablePart& part) const {
  return part.member() == services_.registry.self();
}

table::SnapshotPtr QueryNetwork::snapshot_of(const proto::PinnedTable& table,
                                             const proto::TablePart& part) {
  const auto snapshot = std::make_shared<table::Snapshot>();
  snapshot->definition = own_pins_.definition_of(table.pin(), [&] {
    const ViewPtr view = services_.registry.view_at_least(table.catalog_version());
    return view->require_table_of(table.generation()).definition;
  });
  for (const std::uint32_t shard : part.shards()) {
    const table::SnapshotPtr pinned = own_pins_.find(table.pin(), shard);
    if (pinned == nullptr) {
      query::fail_unanswered(table, part,
                             Error(ErrorCode::kNotReady,
                                   "its owner no longer keeps what the statement began to read"));
    }
    Gathering::add_shard(shard, pinned->segments, *snapshot);
  }
  return snapshot;
}

void QueryNetwork::ask(const proto::FragmentRequest& request, const query::ReplySink& take,
                       const CheckRunning& check) {
  const ViewPtr view = services_.registry.view_at_least(request.table().catalog_version());
  const auto member = view->members.find(request.parts(0).member());
  if (member == view->members.end()) {
    fail(ErrorCode::kNotReady, "its node has left the cluster");
  }
  services_.peers.stream(member->second, methods::kQuery, request, take, check);
}

proto::FragmentReply QueryNetwork::answer(const proto::FragmentRequest& request,
                                          const query::ReplySink& send, const CheckRunning& check) {
  const auto is_abandoned = [&check] {
    check();
    return false;
  };
  return query::answer_request(request, *this,
                               {.workers = Workers(local_.threads()),
                                .shared_memory = &local_.memory().queries,
                                .spill_directory = local_.scratch().path(),
                                .is_abandoned = is_abandoned},
                               running_, send);
}

}  // namespace hermod::cluster
