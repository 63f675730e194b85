#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "query/fanout/fragment.h"
#include "query/fanout/network.h"

namespace hermod::query {

/// One place in a merge tree.
struct Branching {
  Network& network;
  proto::PinnedTable table;
  /// With no shards if this node has none.
  proto::TablePart own;
  /// All the parts below this place, at any depth.
  std::vector<proto::TablePart> others;
  /// At the root: keeps the shards pinned.
  std::shared_ptr<const void> lease;
};

/// Cuts the parts into at most `fan_in` runs of about equal length. The first node of each run
/// answers for all of it, and cuts the rest in the same way.
std::vector<std::span<const proto::TablePart>> subtrees_of(std::span<const proto::TablePart> parts,
                                                           std::size_t fan_in);

/// The fragment's results for this node's shards and for each subtree, mixed and in no order.
/// Throws kUnavailable, naming the shards, if any cannot answer.
OperatorPtr make_exchange(Branching branching, Fragment fragment, QueryContext& context);

}  // namespace hermod::query
