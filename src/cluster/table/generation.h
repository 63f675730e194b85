#pragma once

#include "cluster/table/services.h"
#include "table/arrange/rebuild.h"
#include "table/query_runner.h"

// What is done to all the shards of one generation.
namespace hermod::cluster {

/// Each shard as its queries see it now. Those of other nodes are read from there, page by page.
table::SnapshotPtr snapshot_of(const TableServices& services, Generation generation);

/// Has each shard apply all that is in its log, and then act. The request needs no shards.
void maintain(const TableServices& services, Generation generation,
              const proto::MaintainRequest& request, const CheckRunning& check = kNeverGiveUp);
void maintain(const TableServices& services, Generation generation,
              proto::MaintainRequest::Action action, const CheckRunning& check = kNeverGiveUp);

/// Takes one sample, and has every shard sort its rows by the boundaries that it gives.
void rebuild(const TableServices& services, Generation generation, table::RebuildScope scope,
             const CheckRunning& check);

/// Fills a new generation from the table's query. Only when every shard of it is published and
/// served does one change to the catalog switch all nodes to it.
void refresh(const TableServices& services, const TableEntry& table, const table::QueryRunner& run,
             const CheckRunning& check);

/// Frees the tables whose refresh by this node ended while the catalog could not be changed.
void end_abandoned_refreshes(const TableServices& services);

}  // namespace hermod::cluster
