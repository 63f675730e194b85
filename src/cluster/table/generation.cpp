#include "cluster/table/generation.h"

#include <algorithm>

#include "cluster/shard/methods.h"
#include "cluster/table/writing.h"
#include "table/arrange/chunker.h"

namespace hermod::cluster {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kLoadBytes = 2 << 20;

/// Waits for any other refresh of the table to end.
Fillings::Claim begin_generation(const TableServices& services, const TableEntry& table,
                                 const CheckRunning& check) {
  while (true) {
    Fillings::Claim begun;
    services.registry.change([&](State& state) {
      TableEntry& entry = state.require_table(table);
      begun = entry.building == kNoGeneration ? services.fillings.claim(state.next_id++) : nullptr;
      if (begun != nullptr) {
        entry.building = *begun;
        entry.builder = services.registry.self();
      }
    });
    if (begun != nullptr) {
      return begun;
    }
    check();
    std::this_thread::sleep_for(100ms);
  }
}

void fill(const TableServices& services, const TableEntry& table, Generation generation,
          const table::QueryRunner& run, const CheckRunning& check) {
  table::Chunker chunker(kLoadBytes, [&](const table::DoclistPtr& rows) {
    check();
    load(services, generation, *rows);
  });
  run(
      *table.definition,
      [&](std::span<const ColumnId> columns, const Batch& rows) { chunker.add(columns, rows); },
      check);
  chunker.flush();
  if (table.definition->tiering) {
    rebuild(services, generation, table::RebuildScope::kWhole, check);
  } else {
    maintain(services, generation, proto::MaintainRequest::FLUSH, check);
  }
}

}  // namespace

table::SnapshotPtr snapshot_of(const TableServices& services, Generation generation) {
  Gathering gathering(services.segments);
  services.router.for_all_owners(generation, [&](const Member& owner, const proto::Shards& shards) {
    const proto::PinRequest request = gathering.request_to(owner, shards);
    gathering.add(owner, generation, services.peers.call(owner, methods::kPin, request));
  });
  return gathering.finish(generation);
}

void maintain(const TableServices& services, Generation generation,
              const proto::MaintainRequest& request, const CheckRunning& check) {
  const auto call = [&](const Member& owner, const proto::Shards& shards) {
    proto::MaintainRequest own = request;
    *own.mutable_shards() = shards;
    services.peers.call(owner, methods::kMaintain, own, check);
  };
  services.router.for_all_owners(generation, call, check);
}

void maintain(const TableServices& services, Generation generation,
              proto::MaintainRequest::Action action, const CheckRunning& check) {
  proto::MaintainRequest request;
  request.set_action(action);
  maintain(services, generation, request, check);
}

void rebuild(const TableServices& services, Generation generation, table::RebuildScope scope,
             const CheckRunning& check) {
  maintain(services, generation, proto::MaintainRequest::FLUSH, check);
  proto::MaintainRequest request;
  request.set_action(proto::MaintainRequest::REBUILD);
  {
    const table::RebuildPlan plan = table::plan_rebuild(*snapshot_of(services, generation), scope);
    const std::vector<OrderedKey>& boundaries = plan.boundaries.last_keys();
    request.mutable_boundaries()->Assign(boundaries.begin(), boundaries.end());
    request.set_keeps_tiered_rows(std::ranges::none_of(
        plan.inputs, [](const auto& entry) { return entry.tier.has_value(); }));
  }
  maintain(services, generation, request, check);
}

void refresh(const TableServices& services, const TableEntry& table, const table::QueryRunner& run,
             const CheckRunning& check) {
  const Fillings::Claim claim = begin_generation(services, table, check);
  const Generation generation = *claim;
  std::exception_ptr failure;
  try {
    fill(services, table, generation, run, check);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  services.registry.change([&](State& state) {
    TableEntry& entry = state.require_table(table);
    if (entry.building != generation) {
      fail(ErrorCode::kUnavailable,
           "the refresh of {} was given up when this node lost touch with ZooKeeper",
           table.definition->name);
    }
    if (failure == nullptr) {
      // What a table has before its first refresh is no generation to go back to.
      entry.previous = entry.refreshed != 0 ? entry.generation : kNoGeneration;
      entry.generation = generation;
      entry.refreshed = entry.rebuilt = current_time();
    }
    entry.building = kNoGeneration;
    entry.builder = kNobody;
  });
  if (failure != nullptr) {
    std::rethrow_exception(failure);
  }
}

void end_abandoned_refreshes(const TableServices& services) {
  const auto is_abandoned = [&](const TableEntry& entry) {
    return entry.building != kNoGeneration && entry.builder == services.registry.self() &&
           !services.fillings.contains(entry.building);
  };
  const ViewPtr view = services.registry.view();
  if (std::ranges::none_of(view->state.tables,
                           [&](const auto& named) { return is_abandoned(named.second); })) {
    return;
  }
  services.registry.change([&](State& state) {
    for (auto& [name, entry] : state.tables) {
      if (is_abandoned(entry)) {
        entry.building = kNoGeneration;
        entry.builder = kNobody;
      }
    }
  });
}

}  // namespace hermod::cluster
