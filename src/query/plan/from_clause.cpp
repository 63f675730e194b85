#include "query/plan/from_clause.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/plan/scopes.h"
#include "query/plan/table_functions.h"
#include "query/plan/unions.h"

namespace hermod::query {
namespace {

/// A subquery's column is copied into each expression that uses it, unless it is larger than this.
/// Otherwise every level of nesting could double an expression.
constexpr std::size_t kMaxCopiedNodes = 64;

const sql::Name& name_in_query(const sql::TableRef& table) {
  return table.alias ? *table.alias : table.name;
}

class FromBinder {
 public:
  FromBinder(StatementBinder& binder, const Surroundings& surroundings)
      : binder_(binder), surroundings_(surroundings) {}

  BoundRows table(const sql::TableRef& reference) {
    BoundRows rows = source(reference);
    rename_columns(rows, reference.column_aliases);
    for (NamedColumn& column : rows.columns) {
      column.table = name_in_query(reference).text;
    }
    compute_columns_over(rows, kMaxCopiedNodes);
    return rows;
  }

  BoundRows united(std::span<const sql::TableRef> references) {
    std::vector<BoundRows> tables;
    for (const sql::TableRef& reference : references) {
      tables.push_back(table(reference));
    }
    const auto is_stored = [](const BoundRows& each) {
      return each.node->as<logical::Scan>() != nullptr;
    };
    const bool all_stored = std::ranges::all_of(tables, is_stored);
    std::size_t own_columns = 0;
    for (const BoundRows& each : tables) {
      own_columns += each.columns.size();
    }
    BoundRows rows = unite_by_name(std::move(tables), binder_);
    for (const sql::TableRef& reference : references) {
      const std::string& name = name_in_query(reference).text;
      rows.united_tables.push_back(name.empty() ? "(...)" : name);
    }
    // As in `FROM logs, totals`: a query that shares no column with the others is meant to be
    // joined.
    if (!all_stored && rows.columns.size() == own_columns) {
      fail_comma_join(rows.united_tables, references[1].name.position);
    }
    return rows;
  }

  void join(BoundRows& rows, const sql::Join& clause) {
    refuse_repeated_name(rows, name_in_query(clause.table));
    logical::Join step{.kind = clause.kind};
    // Computed after the join, `coalesce(x, 0)` would not be NULL in a row with no partner.
    binder_.placement().drop_order(rows.node);
    if (step.keeps_right()) {
      compute_columns_over(rows, 0);
    }
    step.first_right_slot = binder_.new_slots(0);
    BoundRows right = table(clause.table);
    binder_.placement().drop_order(right.node);
    if (step.keeps_left()) {
      compute_columns_over(right, 0);
    }
    std::vector<ExpressionPtr> conditions;
    for (const sql::Name& name :
         clause.natural ? shared_names(rows, right, clause.position) : clause.using_columns) {
      conditions.push_back(share_column(rows, right, name, step));
    }
    logical::put_above(rows.node, std::move(step));
    rows.node->inputs.push_back(std::move(right.node));
    rows.columns.insert(rows.columns.end(), right.columns.begin(), right.columns.end());
    if (clause.condition) {
      RowScope scope(rows, binder_, surroundings_);
      conditions.push_back(bind_condition(*clause.condition, scope));
    }
    binder_.placement().add_join_condition(*rows.node, make_and(std::move(conditions)));
  }

  /// Gives a slot to each column that is an expression of more than so many nodes.
  void compute_columns_over(BoundRows& rows, std::size_t nodes) {
    compute_columns(
        rows, [nodes](const Expression& value) { return !logical::has_at_most(value, nodes); });
  }

  void compute_columns(BoundRows& rows, const std::function<bool(const Expression&)>& is_chosen) {
    logical::Compute compute{.first_slot = binder_.new_slots(0)};
    for (NamedColumn& column : rows.columns) {
      if (!column.value->is_input() && is_chosen(*column.value)) {
        compute.expressions.push_back(column.value);
        column.value = make_input_for(binder_.new_slots(1), *column.value, column.name);
      }
    }
    if (!compute.expressions.empty()) {
      logical::put_above(rows.node, std::move(compute));
    }
  }

 private:
  BoundRows source(const sql::TableRef& reference) {
    if (reference.arguments) {
      return bind_table_function(reference, binder_, surroundings_);
    }
    return reference.subquery != nullptr ? binder_.bind(*reference.subquery, surroundings_)
                                         : binder_.bind_named(reference.name, surroundings_);
  }

  static void refuse_repeated_name(const BoundRows& rows, const sql::Name& name) {
    const auto has_name = [&](const NamedColumn& column) { return can_mean(name, column.table); };
    if (!name.text.empty() && std::any_of(rows.columns.begin(), rows.columns.end(), has_name)) {
      fail_at(name.position, ErrorCode::kBadRequest,
              R"(FROM names "{}" twice; give one of them an alias)", name.text);
    }
  }

  static std::vector<sql::Name> shared_names(const BoundRows& left, const BoundRows& right,
                                             std::size_t position) {
    std::vector<sql::Name> names;
    for (const NamedColumn& column : right.columns) {
      const sql::Name name{.text = column.name, .position = position};
      if (left.find({&name, 1}) != nullptr) {
        names.push_back(name);
      }
    }
    if (names.empty()) {
      fail_at(position, ErrorCode::kBadRequest, "these tables share no column; write JOIN ... ON");
    }
    return names;
  }

  /// One name of USING, for which one column then stands. Returns the equality of the sides.
  static ExpressionPtr share_column(BoundRows& left, BoundRows& right, const sql::Name& name,
                                    const logical::Join& join) {
    const auto find = [&](const BoundRows& side) {
      const NamedColumn* column = side.find({&name, 1});
      if (column == nullptr) {
        side.fail_unknown({&name, 1});
      }
      return column;
    };
    const auto own = left.columns.begin() + (find(left) - left.columns.data());
    NamedColumn& other = right.columns[find(right) - right.columns.data()];
    other.needs_table = true;
    try {
      ExpressionPtr equality = make_comparison(Comparison::kEqual, own->value, other.value);
      if (join.keeps_right()) {
        own->needs_table = true;
        left.columns.insert(own, {own->name, make_coalesce({own->value, other.value})});
      }
      return equality;
    } catch (const Error& error) {
      throw Error(error.code(), error.what(), name.position);
    }
  }

  StatementBinder& binder_;
  const Surroundings& surroundings_;
};

}  // namespace

BoundRows bind_from(const sql::Select& select, StatementBinder& binder,
                    const Surroundings& surroundings) {
  if (select.from.empty()) {
    return {logical::make_node(logical::Values{.batches = {Batch{.row_count = 1}}})};
  }
  FromBinder from(binder, surroundings);
  if (select.from.size() > 1) {
    return from.united(select.from);
  }
  BoundRows rows = from.table(select.from.front());
  for (const sql::Join& join : select.joins) {
    from.join(rows, join);
  }
  if (!select.grouping_sets.empty()) {
    // A total's row has NULL even for a key that is a constant.
    from.compute_columns(rows, &Expression::is_constant);
  }
  return rows;
}

void rename_columns(BoundRows& rows, std::span<const sql::Name> names) {
  if (names.size() > rows.columns.size()) {
    fail_at(names[rows.columns.size()].position, ErrorCode::kBadRequest,
            "{} names are given for {} columns", names.size(), rows.columns.size());
  }
  for (std::size_t column = 0; column < names.size(); ++column) {
    rows.columns[column].name = names[column].text;
  }
}

}  // namespace hermod::query
