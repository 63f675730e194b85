#pragma once

#include "proto/table.pb.h"
#include "table/environment.h"
#include "table/remote/table_folder.h"

// A shard's idempotency keys in storage, so that a write repeated after a failover is still known.

namespace hermod::table {

/// Uploads the replies as a file of `manifest`, which names those of the manifest before. Small
/// files are merged, and expired ones left out, so a day's replies lie in few.
void publish_replies(Environment& environment, TableFolder& folder, const Replies& replies,
                     proto::PublishedManifest& manifest);

/// Puts all that the manifest names in the catalog.
void restore_replies(Environment& environment, TableId table,
                     const proto::PublishedManifest& manifest);

}  // namespace hermod::table
