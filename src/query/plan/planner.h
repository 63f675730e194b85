#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/time.h"
#include "base/vector.h"
#include "index/row_set.h"
#include "query/context.h"
#include "query/operator/operator.h"
#include "query/result.h"
#include "sql/query.h"

namespace hermod::table {
struct Snapshot;
}

namespace hermod::query {

struct Spread;

struct StoredTable {
  std::shared_ptr<const table::Snapshot> snapshot;
  /// If not null, other nodes have some of the shards, and the snapshot has only this node's.
  std::shared_ptr<const Spread> spread;
};

struct View {
  sql::QueryPtr query;
};

/// A system table's rows, made for this statement.
struct ComputedTable {
  std::vector<ResultColumn> columns;
  std::vector<Batch> batches;
};

using Relation = std::variant<StoredTable, View, ComputedTable>;

/// What the names in FROM stand for. The planner asks once for each spelling in a statement, so
/// that a table is seen at one snapshot throughout.
class NameResolver {
 public:
  virtual ~NameResolver() = default;
  /// Throws kUnknownTable, with the name's position and the nearest known name.
  virtual Relation resolve(const sql::Name& name) = 0;
};

/// What planning needs besides the statement. The references must outlive the plan.
struct PlanInputs {
  NameResolver& names;
  QueryContext& context;
  /// What now() gives.
  Timestamp now = 0;
};

/// A query that is ready to run, once.
class Plan {
 public:
  /// Binds and plans. Subqueries within expressions are run here, and become constants.
  Plan(const sql::Query& query, const PlanInputs& inputs);

  const std::vector<ResultColumn>& columns() const { return columns_; }

  /// Calls begin(), then add() for each batch. The calls come one at a time, and from the calling
  /// thread unless the sink falls far behind the workers.
  void run(ResultSink& sink);

  /// A line for each operator, indented under its parent. After run(), with what was measured.
  std::vector<std::string> explain() const;

 private:
  QueryContext& context_;
  std::vector<ResultColumn> columns_;
  OperatorPtr root_;
};

/// For DELETE: the live rows of a stored table that pass `where`, as a set for each of the
/// snapshot's segments, in the snapshot's order. UPDATE needs only a Plan, which selects the keys
/// and the new values.
std::vector<index::RowSet> matching_rows(const sql::Name& name, const StoredTable& table,
                                         const std::optional<sql::Expr>& where,
                                         const PlanInputs& inputs);

}  // namespace hermod::query
