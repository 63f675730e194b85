#pragma once

#include <atomic>
#include <string>

#include "base/memory_budget.h"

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
  /// What Elasticsearch's shippers are told that they speak to.
  std::string elasticsearch_version;
  /// Null for a server on its own.
  cluster::Cluster* cluster = nullptr;
  /// Ends the replies that would otherwise go on for ever.
  std::atomic<bool> is_stopping = false;
};

}  // namespace hermod::http
