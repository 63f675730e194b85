#pragma once

#include "query/context.h"
#include "query/fanout/network.h"
#include "query/statement/running_statements.h"

namespace hermod::query {

/// Runs another node's request on this one's shards, asks for the parts below it, and merges.
/// Gives all replies but the last to `send`, and returns that. `settings` say what this node has
/// to spare; the request narrows them. Meanwhile it is listed among the running statements.
proto::FragmentReply answer_request(const proto::FragmentRequest& request, Network& network,
                                    QuerySettings settings, RunningStatements& running,
                                    const ReplySink& send);

}  // namespace hermod::query
