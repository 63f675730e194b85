#pragma once

#include "cluster/log/log.h"
#include "cluster/peers/router.h"
#include "cluster/table/fillings.h"
#include "cluster/table/gathering.h"

namespace hermod::cluster {

/// What a node needs to act on a table whose shards are anywhere.
struct TableServices {
  Registry& registry;
  Log& log;
  Peers& peers;
  const Router& router;
  PeerSegments& segments;
  Fillings& fillings;
};

}  // namespace hermod::cluster
