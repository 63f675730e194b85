#pragma once

#include <memory>

#include "cluster/census.h"
#include "ingest/readers.h"

namespace hermod::cluster {

/// This node's readers of the sources. The owner of shard k of n reads every n-th partition from k
/// on, so a source spreads and fails over with its table. Two readers of one partition do no harm:
/// a shard takes a batch only if it starts at the stored offset.
std::unique_ptr<ingest::Readers> make_own_readers(table::Store& store, Registry& registry);

/// The readers of all nodes. All four must outlive the result.
std::unique_ptr<ingest::Readers> make_cluster_readers(Registry& registry, Peers& peers,
                                                      Census& census, ingest::Readers& own);

}  // namespace hermod::cluster
