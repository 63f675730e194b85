#pragma once

#include <atomic>
#include <shared_mutex>

#include "storage/block_cache.h"
#include "table/catalog/catalog.h"
#include "table/database.h"
#include "table/jobs/back_pressure.h"
#include "table/jobs/job_log.h"
#include "table/jobs/scheduler.h"
#include "table/layout.h"
#include "wal/binlog.h"

namespace hermod::table {

class LocalTable;
class Remote;

/// What the tables of one data directory share.
struct Environment {
  /// Locks the directory, makes what is missing of it, and opens the catalog.
  explicit Environment(const DatabaseOptions& options);
  ~Environment();

  const Layout layout;
  storage::FileSystem& files;
  const Clock& clock;
  MemoryPlan& memory;
  ThreadPool& threads;
  /// See RemoteOptions.
  const bool holds_shards;
  const std::unique_ptr<storage::FileLock> lock;

  storage::ScratchDirectory scratch;
  storage::BlockCache cache;
  /// What open segments hold outside the cache. Past its limit, idle tables are closed.
  MemoryBudget footers;
  /// Null if the server has no storage.
  const std::unique_ptr<Remote> remote;
  Catalog catalog;
  wal::Binlog binlog;
  JobLog job_log;
  Scheduler scheduler;
  BackPressure pressure;
  /// Tells background merges to give up.
  std::atomic<bool> stopping = false;

  /// Opens a table for a periodic job. Null if it has been dropped.
  std::function<std::shared_ptr<LocalTable>(TableId)> open_table;
  /// Shared by the refreshes that use the runner.
  std::shared_mutex query_runner_mutex;
  QueryRunner query_runner;
};

/// Throws kUnavailable, naming the directory, if another process has it.
std::unique_ptr<storage::FileLock> lock_directory(storage::FileSystem& files,
                                                  const std::string& directory);

}  // namespace hermod::table
