#pragma once

#include <cstdint>
#include <vector>

#include "proto/cluster.pb.h"
#include "table/definition.h"
#include "table/write.h"

namespace hermod::cluster {

/// Deals out the rows of a write: by the hash of their key, or all to `unkeyed_shard` if the table
/// has none. Returns the shards that get any, rising. If the write cannot describe its rows, as a
/// statement cannot, a row that its shard would refuse throws kInvalidValue here, before any is
/// sent.
std::vector<proto::ShardRows> split_by_shard(const table::Write& write,
                                             const table::TableDefinition& definition,
                                             std::uint32_t unkeyed_shard);

/// Rows with no key, for one shard.
proto::ShardRows plain_rows(const Doclist& rows, std::uint32_t shard);

/// With its rows and what they do, and nothing else set. Throws kDamagedData.
table::Write write_of(const proto::ShardRows& rows);

}  // namespace hermod::cluster
