#include "query/plan/statement_binder.h"

#include <algorithm>

#include "base/error.h"
#include "query/expression/binder.h"
#include "query/expression/build.h"
#include "query/expression/cast.h"
#include "query/plan/from_clause.h"
#include "query/plan/select.h"
#include "query/plan/unions.h"

namespace hermod::query {
namespace {

// Views and WITH queries are bound anew for each use, so a short statement can stand for a huge
// one. These bound the stack and the time that it takes.
constexpr std::size_t kMaxQueryDepth = 256;
constexpr std::size_t kMaxViewDepth = 32;
constexpr std::size_t kMaxTableUses = 2000;
constexpr std::size_t kMaxRandomCalls = 200;

/// NULL stands for no LIMIT or OFFSET.
std::optional<std::uint64_t> bind_count(const std::optional<sql::Expr>& count,
                                        std::string_view clause, Timestamp now) {
  if (!count) {
    return std::nullopt;
  }
  const Value value = bind_constant(*count, now);
  if (value.is_null()) {
    return std::nullopt;
  }
  if (can_cast(value.type(), Type::kBigint)) {
    const Vector number = try_cast_vector(Vector::repeated(value, 1), Type::kBigint);
    if (!number.is_null(0) && number.slot_at(0) >= 0) {
      return number.slot_at(0);
    }
  }
  fail_at(count->position, ErrorCode::kInvalidValue, "{} needs a whole number that is not negative",
          clause);
}

RowWindow bind_limit(const sql::Query& query, Timestamp now) {
  const std::uint64_t offset = bind_count(query.offset, "OFFSET", now).value_or(0);
  const std::optional<std::uint64_t> limit = bind_count(query.limit, "LIMIT", now);
  return {.begin = offset, .end = limit ? offset + *limit : RowWindow::kNoEnd};
}

const sql::Select& select_star() {
  static const sql::Select kSelect{.items = {{.expression = {.kind = sql::ExprKind::kStar}}}};
  return kSelect;
}

}  // namespace

StatementBinder::StatementBinder(const PlanInputs& inputs)
    : inputs_(inputs), placement_(inputs.context), subqueries_(*this, inputs.context) {}

logical::Slot StatementBinder::new_random_slot() {
  if (++random_calls_ > kMaxRandomCalls) {
    fail(ErrorCode::kLimitExceeded, "the statement calls random() in more than {} places",
         kMaxRandomCalls);
  }
  return new_slots(1);
}

BoundRows StatementBinder::bind(const sql::Query& query, const Surroundings& surroundings) {
  inputs_.context.check_running();
  if (++query_depth_ > kMaxQueryDepth) {
    fail(ErrorCode::kLimitExceeded, "queries are nested more than {} deep, counting those of views",
         kMaxQueryDepth);
  }
  const Surroundings inner{.with = query.with, .outer = &surroundings};
  const auto bind_branch = [&](const sql::Select& select, std::span<const sql::OrderItem> order) {
    return bind_select(select, bind_from(select, *this, inner), order, *this, inner);
  };

  BoundRows rows;
  if (query.selects.size() == 1) {
    rows = bind_branch(query.selects.front(), query.order_by);
  } else {
    std::vector<BoundRows> branches;
    for (const sql::Select& select : query.selects) {
      branches.push_back(bind_branch(select, {}));
      if (query.operation != sql::SetOperation::kUnionAllByName &&
          branches.back().columns.size() != branches.front().columns.size()) {
        fail_at(select.position, ErrorCode::kBadRequest,
                "each SELECT of a UNION needs as many columns as the first, which has {}, not {}",
                branches.front().columns.size(), branches.back().columns.size());
      }
    }
    rows = bind_select(select_star(), combine(query.operation, std::move(branches), *this),
                       query.order_by, *this, inner);
  }
  placement_.add_limit(rows.node, bind_limit(query, now()));
  --query_depth_;
  return rows;
}

BoundRows StatementBinder::bind_named(const sql::Name& name, const Surroundings& surroundings) {
  if (++table_uses_ > kMaxTableUses) {
    fail(ErrorCode::kLimitExceeded,
         "the statement uses tables more than {} times, counting each use of a view or WITH query",
         kMaxTableUses);
  }
  for (const Surroundings* level = &surroundings; level != nullptr; level = level->outer) {
    for (std::size_t count = level->with.size(); count > 0; --count) {
      const sql::NamedQuery& named = level->with[count - 1];
      if (can_mean(name, named.name.text)) {
        BoundRows rows =
            bind(*named.query, {.with = level->with.first(count - 1), .outer = level->outer});
        rename_columns(rows, named.column_aliases);
        return rows;
      }
    }
  }
  const Relation& relation = resolve(name);
  if (const auto* view = std::get_if<View>(&relation)) {
    return bind_view(name, *view);
  }
  if (const auto* computed = std::get_if<ComputedTable>(&relation)) {
    return bind_computed(*computed);
  }
  return bind_stored(std::get<StoredTable>(relation));
}

const Relation& StatementBinder::resolve(const sql::Name& name) {
  auto known = relations_.find(name.text);
  if (known == relations_.end()) {
    known = relations_.emplace(name.text, inputs_.names.resolve(name)).first;
  }
  return known->second;
}

BoundRows StatementBinder::bind_view(const sql::Name& name, const View& view) {
  if (++view_depth_ > kMaxViewDepth) {
    fail(ErrorCode::kLimitExceeded,
         R"(views are nested more than {} deep at "{}"; is it defined in terms of itself?)",
         kMaxViewDepth, name.text);
  }
  try {
    BoundRows rows = bind(*view.query, {});
    --view_depth_;
    return rows;
  } catch (const Error& error) {
    if (!error.position()) {
      throw;
    }
    // That position is in the view's text, not in this statement.
    fail_at(name.position, error.code(), R"(in view "{}": {})", name.text, error.what());
  }
}

BoundRows StatementBinder::bind_stored(const StoredTable& table) {
  const std::vector<ColumnDef>& columns = table.snapshot->schema().columns();
  logical::Slot slot = new_slots(columns.size());
  BoundRows rows{logical::make_node(
      logical::Scan{.snapshot = table.snapshot, .spread = table.spread, .first_slot = slot})};
  rows.columns.reserve(columns.size());
  for (const ColumnDef& column : columns) {
    rows.columns.push_back({column.name, make_input(slot++, column.type, column.name)});
  }
  return rows;
}

BoundRows StatementBinder::bind_computed(const ComputedTable& table) {
  logical::Slot slot = new_slots(table.columns.size());
  logical::Values values{.first_slot = slot, .batches = table.batches};
  BoundRows rows;
  for (const ResultColumn& column : table.columns) {
    values.types.push_back(column.type);
    rows.columns.push_back({column.name, make_input(slot++, column.type, column.name)});
  }
  rows.node = logical::make_node(std::move(values));
  return rows;
}

}  // namespace hermod::query
