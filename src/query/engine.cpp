#include "query/engine.h"

#include <exception>
#include <limits>
#include <variant>

#include "base/error.h"
#include "base/log.h"
#include "query/statement/derived_table.h"
#include "query/statement/permission.h"
#include "query/statement/statements.h"
#include "query/tail.h"
#include "sql/parser.h"

namespace hermod::query {
namespace {

/// What `_queries` and the log may show. A source's settings can hold a password.
std::string_view public_text(const sql::Statement& statement, std::string_view text) {
  const auto* source = std::get_if<sql::CreateSource>(&statement);
  return source == nullptr ? text : text.substr(0, source->options.front().name.position);
}

StatementStats stats_of(Execution& execution) {
  const QueryStats& counted = execution.context.stats();
  return {.elapsed_ms = elapsed_ms_of(execution.context),
          .rows_scanned = counted.rows_scanned,
          .bytes_read = counted.bytes_read,
          .segments_total = counted.segments_total,
          .segments_read = counted.segments_read,
          .rows_changed = execution.rows_changed};
}

/// Logs a statement that turns out slow, whether it succeeds or fails.
class SlowStatementWatch {
 public:
  SlowStatementWatch(Execution& execution, std::string_view text, std::string_view caller,
                     std::chrono::milliseconds limit)
      : execution_(execution), text_(text), caller_(caller), limit_(limit) {}
  SlowStatementWatch(const SlowStatementWatch&) = delete;

  ~SlowStatementWatch() {
    const StatementStats stats = stats_of(execution_);
    if (stats.elapsed_ms > static_cast<double>(limit_.count())) {
      log::event(log::Level::kWarning, "slow statement",
                 {{"elapsed_ms", static_cast<std::uint64_t>(stats.elapsed_ms)},
                  {"rows_scanned", stats.rows_scanned},
                  {"bytes_read", stats.bytes_read},
                  {"outcome", std::uncaught_exceptions() > 0 ? "failed" : "ok"},
                  {"token", caller_},
                  {"sql", statement_excerpt(text_)}});
    }
  }

 private:
  Execution& execution_;
  std::string_view text_;
  std::string_view caller_;
  std::chrono::milliseconds limit_;
};

}  // namespace

struct Engine::State {
  State(table::Store& database, ingest::Sources& sources, ThreadPool& threads, MemoryBudget& budget,
        EngineSettings given)
      : settings(given),
        pool(threads),
        memory(budget),
        alone(make_local_topology(database)),
        services{database, sources, running,
                 settings.topology != nullptr ? *settings.topology : *alone, settings.network} {}

  QuerySettings settings_for(const StatementOptions& options) const {
    return {.workers = Workers(pool).at_most(options.threads.value_or(pool.cores())),
            .memory_limit = options.memory_bytes.value_or(std::numeric_limits<std::size_t>::max()),
            .shared_memory = &memory,
            .timeout = options.timeout,
            .mode = options.plain_plan ? PlanMode::kPlain : PlanMode::kFast,
            .spill_directory = services.database.scratch().path(),
            .is_abandoned = options.client_gone};
  }

  Services services_for(const StatementOptions& options) const {
    Services scoped = services;
    scoped.scope = options.scope;
    return scoped;
  }

  const EngineSettings settings;
  ThreadPool& pool;
  MemoryBudget& memory;
  RunningStatements own_running;
  RunningStatements& running = settings.running != nullptr ? *settings.running : own_running;
  const std::unique_ptr<Topology> alone;
  const Services services;
  const ScheduledRefreshes refreshes{services, settings_for({})};
};

Engine::Engine(table::Store& database, ingest::Sources& sources, ThreadPool& pool,
               MemoryBudget& memory, EngineSettings settings)
    : state_(std::make_unique<State>(database, sources, pool, memory, settings)) {}

Engine::~Engine() = default;

StatementStats Engine::execute(std::string_view text, const StatementOptions& options,
                               ResultSink& sink) {
  QueryContext context(state_->settings_for(options));
  Reservation tree_memory(context.memory());
  context.reserve(tree_memory, sql::estimated_tree_bytes(text), "The statement's syntax tree",
                  "Split it into shorter statements");
  const sql::Statement statement = sql::parse_statement(text, options.parameters);
  require_permission(statement, options.access, options.scope);

  const Services services = state_->services_for(options);
  Catalog catalog(services, &context);
  Execution execution{services, catalog, context, current_time(), sink};
  const std::string_view shown = public_text(statement, text);
  const RunningStatements::Listing listing(state_->running, shown, execution.now, context);
  const SlowStatementWatch watch(execution, shown, options.caller, state_->settings.slow_statement);

  std::visit([&](const auto& kind) { run(kind, execution); }, statement);
  if (!returns_rows(statement)) {
    sink.begin({});
  }
  return stats_of(execution);
}

std::unique_ptr<Tail> Engine::tail(std::string_view table, std::string_view where,
                                   const StatementOptions& options) {
  QuerySettings settings = state_->settings_for(options);
  // One thread gives the rows in their order.
  settings.workers = Workers();
  return std::make_unique<Tail>(state_->services_for(options), std::move(settings), table, where);
}

void Engine::cancel_all() {
  state_->running.cancel_all();
}

}  // namespace hermod::query
