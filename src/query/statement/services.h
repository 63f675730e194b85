#pragma once

#include <string_view>

#include "ingest/sources.h"
#include "query/statement/running_statements.h"
#include "table/database.h"

namespace hermod::query {

/// The parts of a server that statements act on and system tables show.
struct Services {
  table::Database& database;
  ingest::Sources& sources;
  RunningStatements& running;
  std::string_view node_name;
  Timestamp started = 0;
};

}  // namespace hermod::query
