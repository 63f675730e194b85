#include "cluster/table/attaching.h"

#include <atomic>

#include "base/log.h"
#include "cluster/shard/methods.h"
#include "table/offline/parts.h"

namespace hermod::cluster {
namespace {

/// A shard is a table of its own, with just the one.
proto::Build share_of_build(const proto::Build& build, std::uint32_t shard) {
  proto::Build share;
  share.set_name(build.name());
  share.set_fingerprint(build.fingerprint());
  for (const proto::BuiltSegment& segment : build.segments()) {
    if (segment.entry().shard() == shard) {
      (*share.add_segments() = segment).mutable_entry()->clear_shard();
    }
  }
  return share;
}

/// Returns whether any shard lacked the build.
bool take_attach_step(const TableServices& services, const TableEntry& table,
                      const proto::Build& build, proto::AttachRequest::Step step,
                      const CheckRunning& check) {
  std::atomic<bool> is_new = false;
  // An owner is tried again if any of its shards fails. A keyed shard that switched twice would
  // lose what was written in between.
  std::vector<std::atomic<bool>> is_done(table.definition->shards);
  const auto call = [&](const Member& owner, const proto::Shards& shards) {
    for (const std::uint32_t shard : shards.numbers()) {
      if (is_done[shard]) {
        continue;
      }
      proto::AttachRequest request;
      *request.mutable_shards() = shards;
      request.mutable_shards()->clear_numbers();
      request.mutable_shards()->add_numbers(shard);
      request.set_step(step);
      *request.mutable_share() = share_of_build(build, shard);
      if (services.peers.call(owner, methods::kAttach, request, check).is_new()) {
        is_new = true;
      }
      is_done[shard] = true;
    }
  };
  services.router.for_all_owners(table.generation, call, check);
  return is_new;
}

void try_to_unstage(const TableServices& services, const TableEntry& table,
                    const proto::Build& build) {
  try {
    take_attach_step(services, table, build, proto::AttachRequest::UNSTAGE,
                     give_up_after(std::chrono::seconds(5)));
  } catch (const Error& error) {
    log::warn("copies of the build '{}' may stay until the next ATTACH to {}: {}", build.name(),
              table.definition->name, error.what());
  }
}

}  // namespace

void attach_build(const TableServices& services, const TableEntry& table, const proto::Build& build,
                  const CheckRunning& check) {
  bool is_switching = false;
  try {
    is_switching = take_attach_step(services, table, build, proto::AttachRequest::STAGE, check);
    if (is_switching) {
      // Stopping now would leave some shards with the build and some without.
      take_attach_step(services, table, build, proto::AttachRequest::SWITCH, kNeverGiveUp);
      return;
    }
  } catch (const Error& error) {
    try_to_unstage(services, table, build);
    if (!is_switching) {
      throw;
    }
    fail(error.code(), "{}. Some shards may have the build '{}'; ATTACH it again for the others",
         error.what(), build.name());
  }
  table::fail_already_attached(build, table.definition->name);
}

}  // namespace hermod::cluster
