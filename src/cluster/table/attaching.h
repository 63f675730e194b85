#pragma once

#include "cluster/table/services.h"

namespace hermod::cluster {

/// Has the owners copy their shards' segments, which changes nothing, and then has each shard
/// switch. If some fail to, the same call completes the rest.
void attach_build(const TableServices& services, const TableEntry& table, const proto::Build& build,
                  const CheckRunning& check);

}  // namespace hermod::cluster
