#pragma once

#include <atomic>
#include <string>

#include "base/memory_budget.h"
#include "http/turnstile.h"

namespace hermod::cluster {
class Cluster;
}
namespace hermod::query {
class Engine;
}
namespace hermod::table {
class Store;
}

namespace hermod::http {

/// What the routes work on.
struct Backend {
  table::Store& database;
  query::Engine& engine;
  /// For the bodies of writes, and of statements, from before they are read until the reply.
  MemoryBudget& row_memory;
  MemoryBudget& statement_memory;
  /// Statements pass it while writes pile up. It has a place for each core.
  Turnstile busy_statements;
  /// What Elasticsearch's shippers are told that they speak to.
  std::string elasticsearch_version;
  /// Null for a server on its own.
  cluster::Cluster* cluster = nullptr;
  /// Ends the replies that would otherwise go on for ever.
  std::atomic<bool> is_stopping = false;
};

}  // namespace hermod::http
