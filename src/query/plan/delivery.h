#pragma once

#include "query/context.h"
#include "query/operator/operator.h"
#include "query/result.h"

namespace hermod::query {

/// Runs a plan and gives its batches to the sink, one at a time. A sink may wait for a slow
/// client, and the pool's threads are everyone's, so they leave their batches to the calling thread
/// and withdraw from a query that is ahead of its client.
void deliver(Operator& root, QueryContext& context, ResultSink& sink);

}  // namespace hermod::query
