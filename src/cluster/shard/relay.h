#pragma once

#include <span>

#include "cluster/log/log.h"
#include "cluster/registry/view.h"
#include "proto/cluster.pb.h"
#include "table/write.h"

namespace hermod::cluster {

/// Null if the row was not expected to be refused.
const proto::ShardRows::Doubtful* find_doubtful(const proto::ShardRows& rows, std::uint32_t row);

/// Passes on what a record holds for others: rows to their shards, and its rejects, with the rows
/// that were `refused`, to `_rejects`. `sequence` is the record's place in the log of `from`. An
/// owner that applies it again passes on the same under the same sequence, by which the others drop
/// it.
void relay(Log& log, const View& view, ShardId from, std::int64_t sequence,
           proto::LogRecord& record, std::span<const table::RefusedRow> refused);

}  // namespace hermod::cluster
