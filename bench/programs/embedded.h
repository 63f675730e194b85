#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/sources.h"
#include "programs/server.h"
#include "query/context.h"
#include "query/engine.h"
#include "table/database.h"

namespace hermod::bench {

/// A database within the benchmark, which can so force a strategy and leave out the cost of a
/// reply.
class Embedded {
 public:
  using Consumer = std::function<void(const Batch&)>;
  /// Adds row number `n` of a table to the columns, as row `row` of a batch.
  using RowMaker = std::function<void(std::uint64_t n, std::uint32_t row, std::span<DocColumn>)>;

  Embedded();

  table::Database& database() { return database_; }
  /// With every core and all the memory for queries.
  query::QuerySettings settings();

  void execute(std::string_view statement);
  /// Writes the rows, and merges them as far as they go.
  void load(std::string_view table, std::uint64_t rows, const RowMaker& make);
  /// Returns the plan, as EXPLAIN ANALYZE shows it.
  std::string query(std::string_view text, const query::QuerySettings& settings,
                    const Consumer& consume);

 private:
  Folder folder_;
  MemoryPlan memory_;
  ThreadPool threads_;
  table::Database database_;
  ingest::Sources sources_;
  query::Engine engine_;
};

/// The shortest of some runs: other work on the machine only ever adds time.
double best_seconds(int runs, const std::function<void()>& work);

}  // namespace hermod::bench
