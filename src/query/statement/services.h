#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ingest/sources.h"
#include "query/access.h"
#include "query/statement/running_statements.h"
#include "query/topology.h"
#include "table/store.h"

namespace hermod::query {

class Network;

/// The parts of a server that statements act on and system tables show, as one request sees them.
struct Services {
  /// Those within the scope, sorted.
  std::vector<std::string> table_names() const;
  std::vector<table::StoredObject> views() const;

  table::Store& database;
  ingest::Sources& sources;
  RunningStatements& running;
  Topology& topology;
  /// Null on a server of its own.
  Network* network = nullptr;
  TableScope scope;
};

}  // namespace hermod::query
