#include "query/plan/select.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/plan/aggregates.h"
#include "query/plan/scopes.h"
#include "query/plan/select_list.h"

namespace hermod::query {
namespace {

/// The same groups by fewer keys. A constant still makes no group of no rows, so one key stays.
std::vector<ExpressionPtr> essential_keys(const std::vector<ExpressionPtr>& keys) {
  std::vector<ExpressionPtr> kept;
  for (const ExpressionPtr& key : keys) {
    const auto is_same = [&](const ExpressionPtr& other) { return same_expression(*key, *other); };
    if (!key->is_constant() && std::none_of(kept.begin(), kept.end(), is_same)) {
      kept.push_back(key);
    }
  }
  if (kept.empty() && !keys.empty()) {
    kept.push_back(keys.front());
  }
  return kept;
}

class SelectBinder {
 public:
  SelectBinder(const sql::Select& select, BoundRows from, std::span<const sql::OrderItem> order_by,
               StatementBinder& binder, const Surroundings& surroundings)
      : select_(select),
        order_by_(order_by),
        binder_(binder),
        from_(std::move(from)),
        list_(select, from_),
        row_scope_(from_, binder, surroundings, &list_),
        added_(select, binder) {}

  BoundRows bind() {
    if (select_.where) {
      add_where(*select_.where);
    }
    result_.node = std::move(from_.node);
    if (is_grouped()) {
      bind_over_groups();
    } else {
      bind_over_rows();
    }
    add_qualify();
    if (select_.distinct) {
      add_distinct();
    }
    if (!distinct_keys_.empty()) {
      add_distinct_on();
    }
    binder_.placement().add_order(result_.node, std::move(order_keys_));
    return std::move(result_);
  }

 private:
  void add_where(const sql::Expr& where) {
    AddedColumns randoms(list_, binder_);
    row_scope_.collect_into(&randoms);
    const ExpressionPtr condition = bind_condition(where, row_scope_);
    row_scope_.collect_into(nullptr);
    from_.refuse_comma_join(condition, where.position);
    randoms.add_steps(from_.node);
    binder_.placement().add_filter(from_.node, condition);
  }

  bool is_grouped() const {
    const auto aggregates = [](const auto& item) { return contains_aggregate(item.expression); };
    return !select_.group_by.empty() || (select_.qualify && contains_aggregate(*select_.qualify)) ||
           select_.group_by_all || select_.having ||
           std::any_of(select_.items.begin(), select_.items.end(), aggregates) ||
           std::any_of(order_by_.begin(), order_by_.end(), aggregates);
  }

  ExpressionPtr item_over_rows(std::size_t index) {
    const NamedColumn* column = list_.items()[index].column;
    return column != nullptr ? column->value : list_.bind(index, row_scope_);
  }

  void bind_over_rows() {
    row_scope_.collect_into(&added_);
    result_.columns.reserve(list_.items().size());
    for (std::size_t index = 0; index < list_.items().size(); ++index) {
      result_.columns.push_back({list_.items()[index].name, item_over_rows(index)});
    }
    bind_final_clauses(row_scope_);
  }

  void bind_over_groups() {
    std::vector<ExpressionPtr> keys = bind_group_keys();
    std::optional<GroupingSets> sets;
    if (!select_.grouping_sets.empty()) {
      refuse_totals_over_literals(keys);
      keys.push_back(sets.emplace(select_.grouping_sets, keys, result_.node, binder_).set_number());
    }
    GroupScope scope(essential_keys(keys), sets ? &*sets : nullptr, row_scope_, list_);
    scope.collect_into(&added_);
    for (std::size_t index = 0; index < list_.items().size(); ++index) {
      const SelectList::Item& item = list_.items()[index];
      result_.columns.push_back({item.name, item.column != nullptr
                                                ? scope.grouped(*item.column, item.position)
                                                : list_.bind(index, scope)});
    }
    bind_final_clauses(scope);
    scope.collect_into(nullptr);
    const ExpressionPtr having = select_.having ? bind_condition(*select_.having, scope) : nullptr;

    binder_.placement().drop_order(result_.node);
    logical::put_above(result_.node, scope.finish());
    if (having != nullptr) {
      binder_.placement().add_filter(result_.node, having);
    }
  }

  /// The select list could not tell such a key, which is NULL in a total, from an equal literal.
  void refuse_totals_over_literals(std::span<const ExpressionPtr> keys) const {
    for (std::size_t key = 0; key < keys.size(); ++key) {
      const auto has_key = [key](const sql::GroupingSet& set) {
        return std::ranges::find(set, key) != set.end();
      };
      if (keys[key]->is_constant() && !std::ranges::all_of(select_.grouping_sets, has_key)) {
        fail_at(
            select_.group_by[key].position, ErrorCode::kBadRequest,
            "a total cannot leave out a key that is a constant; make it a column of a subquery");
      }
    }
  }

  std::vector<ExpressionPtr> bind_group_keys() {
    std::vector<ExpressionPtr> keys;
    for (const sql::Expr& key : select_.group_by) {
      const auto item = list_.at_position(key, "GROUP BY");
      keys.push_back(item ? item_over_rows(*item) : bind_expression(key, row_scope_));
    }
    if (select_.group_by_all) {
      add_keys_of_all(keys);
    }
    return keys;
  }

  /// Each item is a key, unless it aggregates, has a window, or uses the alias of one that does.
  void add_keys_of_all(std::vector<ExpressionPtr>& keys) {
    std::vector<bool> is_total;
    const auto needs_groups = [&](const sql::Expr& node) {
      const bool is_alias = node.kind == sql::ExprKind::kColumn && from_.find(node.path) == nullptr;
      const std::optional<std::size_t> item = is_alias ? list_.named(node) : std::nullopt;
      return is_group_aggregate(node) || sql::clauses_of(node).window ||
             (item && *item < is_total.size() && is_total[*item]);
    };
    for (std::size_t index = 0; index < list_.items().size(); ++index) {
      const sql::Expr* expression = list_.items()[index].expression;
      is_total.push_back(expression != nullptr && sql::any_node(*expression, needs_groups));
      if (ExpressionPtr key = is_total.back() ? nullptr : item_over_rows(index);
          key && !key->is_constant()) {
        keys.push_back(std::move(key));
      }
    }
  }

  /// Those that see what the select list sees.
  void bind_final_clauses(Scope& scope) {
    qualify_ = select_.qualify ? bind_condition(*select_.qualify, scope) : nullptr;
    for (const sql::Expr& key : select_.distinct_on) {
      distinct_keys_.push_back(bind_order_key(key, scope));
    }
    bind_order(scope);
  }

  void bind_order(Scope& scope) {
    for (const sql::OrderItem& item : order_by_) {
      if (item.expression.kind != sql::ExprKind::kStar) {
        order_keys_.push_back({bind_order_key(item.expression, scope), ordering_of(item)});
        continue;
      }
      for (const NamedColumn& column : result_.columns) {
        order_keys_.push_back({column.value, ordering_of(item)});
      }
    }
  }

  ExpressionPtr bind_order_key(const sql::Expr& key, Scope& scope) {
    auto item = list_.at_position(key, "ORDER BY");
    if (!item) {
      item = list_.named(key);
    }
    return item ? result_.columns[*item].value : bind_expression(key, scope);
  }

  void add_qualify() {
    added_.add_steps(result_.node);
    if (qualify_ != nullptr) {
      binder_.placement().add_filter(result_.node, qualify_);
    }
  }

  /// Keeps the first row, by ORDER BY, of those that have equal keys.
  void add_distinct_on() {
    const ExpressionPtr place = added_.add_window(
        {distinct_keys_, order_keys_, {{.kind = WindowKind::kRowNumber, .name = "row_number()"}}});
    added_.add_steps(result_.node);
    binder_.placement().add_filter(result_.node,
                                   make_comparison(Comparison::kEqual, place, make_bigint(1)));
  }

  void add_distinct() {
    const logical::Aggregate& groups = keep_distinct(result_, binder_);
    for (std::size_t index = 0; index < order_keys_.size(); ++index) {
      ExpressionPtr& key = order_keys_[index].expression;
      key = over_groups(key, groups);
      if (key == nullptr) {
        fail_at(order_by_[index].expression.position, ErrorCode::kBadRequest,
                "SELECT DISTINCT can be ordered only by what it selects; select this too, or use "
                "GROUP BY and order by an aggregate");
      }
    }
  }

  const sql::Select& select_;
  std::span<const sql::OrderItem> order_by_;
  StatementBinder& binder_;
  BoundRows from_;
  SelectList list_;
  RowScope row_scope_;
  AddedColumns added_;
  BoundRows result_;
  ExpressionPtr qualify_;
  std::vector<ExpressionPtr> distinct_keys_;
  std::vector<OrderKey> order_keys_;
};

}  // namespace

BoundRows bind_select(const sql::Select& select, BoundRows from,
                      std::span<const sql::OrderItem> order_by, StatementBinder& binder,
                      const Surroundings& surroundings) {
  return SelectBinder(select, std::move(from), order_by, binder, surroundings).bind();
}

logical::Aggregate& keep_distinct(BoundRows& rows, StatementBinder& binder) {
  logical::Aggregate groups{.keys = essential_keys(rows.values())};
  groups.first_key_slot = binder.new_slots(groups.keys.size());
  for (NamedColumn& column : rows.columns) {
    column.value = over_groups(column.value, groups);
  }
  binder.placement().drop_order(rows.node);
  logical::put_above(rows.node, std::move(groups));
  return *rows.node->as<logical::Aggregate>();
}

}  // namespace hermod::query
