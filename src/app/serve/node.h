#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "app/serve/ceiling_watch.h"
#include "app/serve/config.h"
#include "base/memory_budget.h"
#include "base/thread_pool.h"
#include "cluster/cluster.h"
#include "http/backend.h"
#include "ingest/sources.h"
#include "metrics/metrics.h"
#include "query/engine.h"
#include "storage/remote/object_store.h"
#include "table/database.h"

namespace hermod::app {

/// All of a server behind its routes, wired together.
class Node {
 public:
  /// Recovers the data directory and starts its sources. Nothing may be absent from `config`.
  explicit Node(const Config& config);

  http::Backend& backend() { return backend_; }
  ingest::Sources& sources() { return sources_; }

  /// In a cluster, gives the shards to the other nodes. Requests may be running.
  void hand_over();
  /// Stops the sources and flushes everything. No request may be running.
  void close();

 private:
  table::DatabaseOptions database_options();
  void report_levels(metrics::Levels& levels);

  const Config config_;
  MemoryPlan memory_;
  CeilingWatch ceiling_watch_{*config_.memory_bytes, memory_.total};
  /// Part of the ingest budget, so that waiting bodies leave room for decoding them.
  MemoryBudget body_memory_;
  ThreadPool threads_;
  const std::unique_ptr<storage::ObjectStore> store_;
  /// One of the two is null.
  const std::unique_ptr<cluster::Cluster> cluster_;
  const std::unique_ptr<table::Database> database_;
  table::Store& tables_;
  ingest::Sources sources_;
  query::Engine engine_;
  http::Backend backend_;
  metrics::Sampler sampler_;
};

}  // namespace hermod::app
