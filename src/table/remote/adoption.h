#pragma once

#include <string>

#include "proto/table.pb.h"
#include "table/environment.h"
#include "table/remote/remote.h"

namespace hermod::table {

/// Takes over every table in storage, with its sources, all or none. Copies no segment.
void adopt_tables(Environment& environment);

/// See Database::take_over().
TableId adopt_shard(Environment& environment, const TableDefinition& definition,
                    const std::string& path, std::uint64_t epoch);

/// The manifest by which a node serves a table that it has claimed.
proto::Manifest adopted_manifest(const std::string& folder,
                                 const proto::PublishedManifest& claimed);

}  // namespace hermod::table
