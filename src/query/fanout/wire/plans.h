#pragma once

#include "proto/fragment.pb.h"
#include "query/fanout/fragment.h"

namespace hermod::query {

/// All its expressions must be able to travel.
proto::PlanFragment to_wire(const Fragment& fragment);
/// Over this node's shards. Throws kDamagedData.
Fragment from_wire(const proto::PlanFragment& sent, table::Snapshot own);

}  // namespace hermod::query
