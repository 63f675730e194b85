#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory_budget.h"
#include "base/thread_pool.h"
#include "base/value.h"
#include "query/access.h"
#include "query/result.h"

namespace hermod::table {
class Store;
}
namespace hermod::ingest {
class Sources;
}

namespace hermod::query {

class Network;
class RunningStatements;
class Tail;
class Topology;

struct StatementOptions {
  /// For `?` and `$1`.
  std::vector<Value> parameters;
  std::chrono::nanoseconds timeout = std::chrono::seconds(60);
  /// By default, whatever the server has free.
  std::optional<std::size_t> memory_bytes;
  /// By default, every core.
  std::optional<std::size_t> threads;
  /// Scan everything and use the general sort only: the reference for every shortcut.
  bool plain_plan = false;
  /// A statement that needs more is refused with kForbidden.
  Access access = Access::kAdmin;
  TableScope scope;
  /// Who asks, for the log.
  std::string_view caller;
  /// If set, asked every few milliseconds, from any thread. Once true, the statement is cancelled.
  std::function<bool()> client_gone;
};

struct EngineSettings {
  /// For a node of a cluster. They must outlive the engine.
  Topology* topology = nullptr;
  Network* network = nullptr;
  /// Where the node lists what it runs for other nodes.
  RunningStatements* running = nullptr;
  /// A statement that takes longer is logged.
  std::chrono::milliseconds slow_statement = std::chrono::seconds(1);
};

/// The one way in for SQL: text in, rows out. Any number of threads may call.
class Engine {
 public:
  /// All four must outlive the engine. `memory` is the parent of each statement's own budget.
  Engine(table::Store& database, ingest::Sources& sources, ThreadPool& pool, MemoryBudget& memory,
         EngineSettings settings = {});
  ~Engine();

  /// Runs one statement on the calling thread, helped by the pool. On return its effect is durable
  /// and visible. Throws Error, possibly after the sink has had rows.
  StatementStats execute(std::string_view text, const StatementOptions& options, ResultSink& sink);

  /// Follows a table's commits; see Tail, which must not outlive the engine.
  std::unique_ptr<Tail> tail(std::string_view table, std::string_view where,
                             const StatementOptions& options);

  /// Makes every running statement fail with kCancelled soon; for shutting down.
  void cancel_all();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hermod::query
