#include "query/plan/planner.h"

#include <fmt/core.h>

#include <mutex>

#include "query/plan/delivery.h"
#include "query/plan/lowering.h"
#include "query/plan/scopes.h"
#include "query/plan/statement_binder.h"
#include "query/scan/scan_operator.h"
#include "query/scan/scan_reader.h"
#include "storage/paged_file.h"

namespace hermod::query {
namespace {

/// Adds what this thread reads during its life to a query's statistics.
class ReadMeter {
 public:
  explicit ReadMeter(QueryContext& context) : stats_(context.stats()) {}
  ReadMeter(const ReadMeter&) = delete;
  ReadMeter& operator=(const ReadMeter&) = delete;
  ~ReadMeter() { stats_.bytes_read += storage::bytes_read_by_thread() - read_before_; }

 private:
  QueryStats& stats_;
  const std::uint64_t read_before_ = storage::bytes_read_by_thread();
};

void describe_tree(const Operator& step, std::size_t depth, std::vector<std::string>& lines) {
  std::string line = std::string(2 * depth, ' ') + step.describe();
  if (const Operator::Profile& profile = step.profile(); profile.has_run) {
    line += fmt::format(" [{} rows, {:.3f} ms]", profile.rows,
                        std::chrono::duration<double, std::milli>(profile.elapsed).count());
  }
  lines.push_back(std::move(line));
  for (const OperatorPtr& input : step.inputs()) {
    describe_tree(*input, depth + 1, lines);
  }
}

}  // namespace

Plan::Plan(const sql::Query& query, const PlanInputs& inputs) : context_(inputs.context) {
  const ReadMeter meter(context_);
  StatementBinder binder(inputs);
  const BoundRows rows = binder.bind(query, {});
  columns_.reserve(rows.columns.size());
  for (const NamedColumn& column : rows.columns) {
    columns_.push_back({column.name, column.value->type});
  }
  root_ = logical::lower(*rows.node, rows.values(), context_);
}

void Plan::run(ResultSink& sink) {
  const ReadMeter meter(context_);
  sink.begin(columns_);
  deliver(*root_, context_, sink);
  report_scans(*root_);
}

std::vector<std::string> Plan::explain() const {
  std::vector<std::string> lines;
  describe_tree(*root_, 0, lines);
  return lines;
}

std::vector<index::RowSet> matching_rows(const sql::Name& name, const StoredTable& table,
                                         const std::optional<sql::Expr>& where,
                                         const PlanInputs& inputs) {
  const ReadMeter meter(inputs.context);
  StatementBinder binder(inputs);
  BoundRows rows = binder.bind_stored(table);
  for (NamedColumn& column : rows.columns) {
    column.table = name.text;
  }
  if (where) {
    const Surroundings none;
    RowScope scope(rows, binder, none);
    binder.placement().add_filter(rows.node, bind_condition(*where, scope));
  }

  const OperatorPtr root = logical::lower(*rows.node, {}, inputs.context);
  TableScan& scan = root->as_scan()->open(inputs.context);
  std::vector<index::RowSet> sets(table.snapshot->segments.size());
  std::mutex mutex;
  scan.for_each_morsel([&](std::size_t /*worker*/, ScanReader& reader, const Morsel& morsel) {
    for (const index::BlockNumber block : morsel.blocks) {
      if (const index::RowMask matches = reader.matches(block); !matches.empty()) {
        const std::lock_guard lock(mutex);
        sets[scan.snapshot_position(morsel.segment)].insert(block, matches);
      }
    }
    return Flow::kMore;
  });
  return sets;
}

}  // namespace hermod::query
