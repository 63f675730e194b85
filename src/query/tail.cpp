#include "query/tail.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "base/conversion.h"
#include "base/error.h"
#include "query/statement/catalog.h"
#include "sql/parser.h"

namespace hermod::query {
namespace {

/// Waiting commits keep their segments, which count against the memory for ingestion. All slow
/// readers of a table keep the same ones: its newest.
constexpr std::size_t kBacklogsInIngestMemory = 16;
/// About what an open segment costs beside its bytes.
constexpr std::size_t kSegmentOverheadBytes = 16 << 10;

std::size_t cost_of(const table::Snapshot& commit) {
  std::size_t bytes = 0;
  for (const table::SegmentEntry& entry : commit.segments) {
    bytes += entry.bytes + kSegmentOverheadBytes;
  }
  return bytes;
}

/// Commits on their way from a table to a reader. It always keeps the newest.
class Backlog {
 public:
  struct Contents {
    std::deque<table::SnapshotPtr> commits;
    std::size_t bytes = 0;
    std::uint64_t dropped_rows = 0;
  };

  explicit Backlog(std::size_t limit_bytes) : limit_bytes_(limit_bytes) {}

  void add(const table::SnapshotPtr& commit) {
    const std::lock_guard lock(mutex_);
    contents_.commits.push_back(commit);
    contents_.bytes += cost_of(*commit);
    while (contents_.bytes > limit_bytes_ && contents_.commits.size() > 1) {
      const table::Snapshot& oldest = *contents_.commits.front();
      for (const table::SegmentEntry& entry : oldest.segments) {
        contents_.dropped_rows += entry.live_rows();
      }
      contents_.bytes -= cost_of(oldest);
      contents_.commits.pop_front();
    }
    added_.notify_one();
  }

  Contents take(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    added_.wait_for(lock, patience, [this] { return !contents_.commits.empty(); });
    return std::exchange(contents_, {});
  }

 private:
  const std::size_t limit_bytes_;
  std::mutex mutex_;
  std::condition_variable added_;
  Contents contents_;
};

table::TablePtr table_to_follow(const Services& services, const sql::Name& name) {
  Catalog catalog(services);
  // Every scope may read its part of the rejects.
  return name.text == table::kRejectsTable ? services.database.table(name.text)
                                           : catalog.stored_table(name);
}

sql::Query select_all(const std::string& table, std::string_view where) {
  sql::Select select{.items = {{.expression = {.kind = sql::ExprKind::kStar}}},
                     .from = {{.name = {.text = table, .quoted = true}}}};
  if (!where.empty()) {
    select.where = sql::parse_expression(where);
  }
  return {.selects = {std::move(select)}};
}

}  // namespace

struct Tail::State {
  const Services services;
  const QuerySettings settings;
  table::TablePtr table;
  sql::Query query;
  std::shared_ptr<Backlog> backlog;
  std::shared_ptr<const table::Table::CommitListener> listener;
};

Tail::Tail(const Services& services, QuerySettings settings, std::string_view table,
           std::string_view where)
    : state_(new State{services, std::move(settings)}) {
  State& state = *state_;
  state.table = table_to_follow(services, {.text = std::string(table)});
  state.query = select_all(state.table->name(), where);
  Catalog catalog(services);
  QueryContext context(state.settings);
  const Plan proof_that_it_binds(state.query, {catalog, context, current_time()});

  state.backlog = std::make_shared<Backlog>(services.database.memory().ingest.limit() /
                                            kBacklogsInIngestMemory);
  state.listener = std::make_shared<table::Table::CommitListener>(
      [backlog = state.backlog](const table::SnapshotPtr& added) { backlog->add(added); });
  state.table->listen(state.listener);
}

Tail::~Tail() = default;

std::uint64_t Tail::poll(std::chrono::milliseconds patience, ResultSink& sink) {
  const State& state = *state_;
  Backlog::Contents taken = state.backlog->take(patience);
  if (taken.commits.empty() &&
      state.services.database.find_table(state.table->name()) != state.table) {
    fail(ErrorCode::kUnknownTable, "the table {} was dropped", quoted_excerpt(state.table->name()));
  }
  for (table::SnapshotPtr& commit : taken.commits) {
    Catalog catalog(state.services);
    catalog.pin(std::move(commit));
    QueryContext context(state.settings);
    Plan(state.query, {catalog, context, current_time()}).run(sink);
  }
  return taken.dropped_rows;
}

}  // namespace hermod::query
