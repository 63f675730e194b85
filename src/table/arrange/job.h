#pragma once

#include <cstddef>

#include "base/thread_pool.h"
#include "table/jobs/job_log.h"
#include "table/query_runner.h"

namespace hermod::table {

/// What a job that rewrites a table's rows may use, and whom it answers to.
struct ArrangeJob {
  Workers workers;
  /// Of the budget for jobs.
  std::size_t memory_bytes = 0;
  CheckRunning check_running;
  JobProgress& progress;

  /// How much a worker gathers before it hands rows on.
  std::size_t chunk_bytes() const {
    constexpr std::size_t kMostBytes = 8 << 20;
    return std::min(memory_bytes / workers.count() / 16, kMostBytes);
  }
};

}  // namespace hermod::table
