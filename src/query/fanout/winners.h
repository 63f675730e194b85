#pragma once

#include <vector>

#include "query/fanout/fragment.h"
#include "query/fanout/network.h"

namespace hermod::query {

/// The second phase of an order: the scan's rows for the merged references of a Fragment::Best
/// with these keys, in their order. Each node is asked directly, and only if it has a winner.
OperatorPtr make_winners(OperatorPtr references, SpreadPtr spread, ScanRequest scan,
                         std::vector<OrderKey> keys);

}  // namespace hermod::query
