#include "cluster/shard/service.h"

#include "cluster/shard/methods.h"

namespace hermod::cluster {

ShardService::ShardService(const ShardServices& services, Host& host, Peers& peers)
    : services_(services), host_(host), edits_(services.registry) {
  peers.serve(methods::kPinForQuery, std::bind_front(&ShardService::pin_for_query, this));
  peers.serve(methods::kPin, std::bind_front(&ShardService::pin, this));
  peers.serve(methods::kRead, std::bind_front(&ShardService::read, this));
  peers.serve(methods::kUnpin, std::bind_front(&ShardService::unpin, this));
  peers.serve(methods::kOutcome, std::bind_front(&ShardService::outcome, this));
  peers.serve(methods::kPositions, std::bind_front(&ShardService::positions, this));
  peers.serve(methods::kMaintain, std::bind_front(&ShardService::maintain, this));
  peers.serve(methods::kAttach, std::bind_front(&ShardService::attach, this));
  peers.serve(methods::kBeginEdit, std::bind_front(&ShardService::begin_edit, this));
  peers.serve(methods::kEndEdit, std::bind_front(&ShardService::end_edit, this));
}

void ShardService::tidy() {
  pins_.expire(services_.registry.view()->members);
  edits_.reap();
}

ShardPtr ShardService::find(const proto::Shards& shards, std::uint32_t number) {
  return host_.find({shards.generation(), number}, shards.catalog_version());
}

proto::PinnedTotals ShardService::pin_for_query(const proto::PinRequest& request,
                                                const CheckRunning& /*check*/) {
  services_.registry.require_member(request.holder());
  proto::PinnedTotals totals;
  for (const std::uint32_t number : request.shards().numbers()) {
    table::SnapshotPtr snapshot = find(request.shards(), number)->replica()->snapshot();
    for (const table::SegmentEntry& entry : snapshot->segments) {
      totals.set_live_rows(totals.live_rows() + entry.live_rows());
    }
    pins_.keep(request, number, std::move(snapshot));
  }
  totals.set_catalog_version(services_.registry.view()->version);
  return totals;
}

proto::PinnedShards ShardService::pin(const proto::PinRequest& request,
                                      const CheckRunning& /*check*/) {
  services_.registry.require_member(request.holder());
  proto::PinnedShards pinned;
  for (const std::uint32_t number : request.shards().numbers()) {
    const ReplicaPtr replica = find(request.shards(), number)->replica();
    *pinned.add_shards() = pins_.pin(request, number, replica->tenure(), replica->snapshot(),
                                     services_.registry.self());
  }
  pinned.set_catalog_version(services_.registry.view()->version);
  return pinned;
}

proto::ReadReply ShardService::read(const proto::ReadRequest& request,
                                    const CheckRunning& /*check*/) {
  proto::ReadReply reply;
  reply.set_data(pins_.read(request));
  return reply;
}

proto::Nothing ShardService::unpin(const proto::UnpinRequest& request,
                                   const CheckRunning& /*check*/) {
  for (const std::uint64_t pin : request.pins()) {
    edits_.abandon(pin);
    pins_.unpin(pin);
  }
  for (const std::uint64_t pin : request.renewed()) {
    pins_.renew(pin);
  }
  return {};
}

proto::OutcomeReply ShardService::outcome(const proto::OutcomeRequest& request,
                                          const CheckRunning& check) {
  proto::OutcomeReply reply;
  for (const std::uint32_t number : request.shards().numbers()) {
    *reply.add_outcomes() = find(request.shards(), number)->outcome_of(request.record(), check);
  }
  return reply;
}

proto::PositionsReply ShardService::positions(const proto::PositionsRequest& request,
                                              const CheckRunning& /*check*/) {
  proto::PositionsReply reply;
  for (const std::uint32_t number : request.shards().numbers()) {
    const ReplicaPtr replica = find(request.shards(), number)->replica();
    for (const table::SourcePosition& position : replica->table().positions(request.source())) {
      *reply.add_positions() = table::to_proto(position);
    }
  }
  return reply;
}

proto::Nothing ShardService::maintain(const proto::MaintainRequest& request,
                                      const CheckRunning& check) {
  for (const std::uint32_t number : request.shards().numbers()) {
    const ShardPtr shard = find(request.shards(), number);
    maintain_one(*shard->catch_up(check), request, check);
    // If it has moved meanwhile, its next owner may lack what was done.
    shard->replica();
  }
  return {};
}

void ShardService::maintain_one(Replica& replica, const proto::MaintainRequest& request,
                                const CheckRunning& check) {
  table::Table& table = replica.table();
  switch (request.action()) {
    case proto::MaintainRequest::COMMIT:
      return table.commit();
    case proto::MaintainRequest::FOLLOW_CATALOG:
      return replica.follow_catalog(check);
    case proto::MaintainRequest::OPTIMIZE:
      table.optimize();
      break;
    case proto::MaintainRequest::OFFLOAD:
      replica.publish();
      return services_.database.offload(table.name());
    case proto::MaintainRequest::REBUILD:
      replica.follow_catalog(check);
      services_.database.rebuild(
          table.name(),
          {sort::Boundaries({request.boundaries().begin(), request.boundaries().end()}),
           request.keeps_tiered_rows()},
          check);
      break;
    default:
      break;
  }
  replica.publish();
}

proto::AttachReply ShardService::attach(const proto::AttachRequest& request,
                                        const CheckRunning& check) {
  proto::AttachReply reply;
  const ShardPtr shard = find(request.shards(), request.shards().numbers(0));
  if (request.step() == proto::AttachRequest::SWITCH) {
    shard->catch_up(check)->attach(request.share(), check);
  } else if (request.step() == proto::AttachRequest::UNSTAGE) {
    shard->replica()->unstage(request.share());
  } else {
    reply.set_is_new(shard->replica()->stage(request.share(), check));
  }
  return reply;
}

proto::PinnedShards ShardService::begin_edit(const proto::BeginEditRequest& request,
                                             const CheckRunning& check) {
  services_.registry.require_member(request.pin().holder());
  const std::uint32_t number = request.pin().shards().numbers(0);
  const Edits::Begun begun =
      edits_.begin(request, find(request.pin().shards(), number)->catch_up(check), check);
  proto::PinnedShards pinned;
  *pinned.add_shards() =
      pins_.pin(request.pin(), number, begun.tenure, begun.snapshot, services_.registry.self());
  pinned.set_catalog_version(services_.registry.view()->version);
  return pinned;
}

proto::EndEditReply ShardService::end_edit(const proto::EndEditRequest& request,
                                           const CheckRunning& /*check*/) {
  proto::EndEditReply reply;
  reply.set_deleted_rows(edits_.end(request));
  return reply;
}

}  // namespace hermod::cluster
