#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/memory_budget.h"
#include "query/plan/bound_rows.h"
#include "query/plan/placement.h"
#include "query/plan/planner.h"
#include "query/plan/subqueries.h"
#include "sql/query.h"

namespace hermod::query {

/// What surrounds a query in its statement: a chain, innermost first.
struct Surroundings {
  /// The WITH queries that it can see at this level.
  std::span<const sql::NamedQuery> with;
  /// For a subquery in an expression, the rows that the expression is about.
  const BoundRows* outer_rows = nullptr;
  const Surroundings* outer = nullptr;
};

/// Turns the queries of one statement into logical plans, and holds what they share.
class StatementBinder {
 public:
  explicit StatementBinder(const PlanInputs& inputs);

  Timestamp now() const { return inputs_.now; }
  const logical::Placement& placement() const { return placement_; }

  /// The first of so many that are above all before them.
  logical::Slot new_slots(std::size_t count) {
    return std::exchange(next_slot_, next_slot_ + count);
  }

  /// The slot of one more random(), each of which is a step of the plan.
  logical::Slot new_random_slot();

  BoundRows bind(const sql::Query& query, const Surroundings& surroundings);
  /// A WITH query, a view or a table. Its columns have no table name yet.
  BoundRows bind_named(const sql::Name& name, const Surroundings& surroundings);
  BoundRows bind_stored(const StoredTable& table);

  Subqueries& subqueries() { return subqueries_; }

 private:
  BoundRows bind_view(const sql::Name& name, const View& view);
  BoundRows bind_computed(const ComputedTable& table);
  const Relation& resolve(const sql::Name& name);

  PlanInputs inputs_;
  logical::Placement placement_;
  logical::Slot next_slot_ = 0;
  std::size_t query_depth_ = 0;
  std::size_t view_depth_ = 0;
  std::size_t table_uses_ = 0;
  std::size_t random_calls_ = 0;
  std::map<std::string, Relation> relations_;
  Subqueries subqueries_;
};

}  // namespace hermod::query
