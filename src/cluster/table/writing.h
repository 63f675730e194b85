#pragma once

#include <cstdint>
#include <span>

#include "cluster/table/services.h"
#include "table/write.h"

// How rows get into the logs of their shards.
namespace hermod::cluster {

/// Puts the columns that the write adds or widens in the catalog. Returns a view that has them, or
/// null if the write must be decoded again.
ViewPtr agree_on_schema(Registry& registry, const TableEntry& table, const table::Write& write);

/// Table::write(). It returns once Kafka has the rows on all replicas, and waits for their shards
/// as well only if it must: to hear of refused rows, of an idempotency key or of a source's
/// position. Rows with no key go to the shard that `turn` picks.
///
/// A source's batch, whose advances must be of one shard, goes whole into that shard's log, so that
/// rows and offsets stay one record. The shard relays what belongs to others.
table::WriteResult write_to_logs(const TableServices& services, const TableEntry& table,
                                 table::Write write, std::uint64_t turn);

/// Deals rows with no key out to all shards of a generation in turn, and waits for them.
void load(const TableServices& services, Generation generation, const Doclist& rows);

}  // namespace hermod::cluster
