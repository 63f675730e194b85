#pragma once

#include <functional>
#include <span>

#include "base/vector.h"
#include "table/definition.h"

namespace hermod::table {

/// Called now and then during a long job, from any thread. It stops the job by throwing.
using CheckRunning = std::function<void()>;

/// Takes rows that have a vector, of that column's type, for each of the columns.
using RowSink = std::function<void(std::span<const ColumnId> columns, const Batch& rows)>;

/// Runs the query that defines a table, which this folder keeps without understanding it. It calls
/// the sink from one thread at a time.
using QueryRunner =
    std::function<void(const TableDefinition&, const RowSink&, const CheckRunning&)>;

}  // namespace hermod::table
