#include "query/plan/select.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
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

sort::Ordering ordering_of(const sql::OrderItem& item) {
  return {item.descending ? sort::Direction::kDescending : sort::Direction::kAscending,
          item.nulls == sql::NullOrder::kFirst ? sort::Nulls::kFirst : sort::Nulls::kLast};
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
        row_scope_(from_, binder, surroundings, &list_) {}

  BoundRows bind() {
    if (select_.where) {
      const ExpressionPtr condition = bind_condition(*select_.where, row_scope_);
      from_.refuse_comma_join(condition, select_.where->position);
      binder_.placement().add_filter(from_.node, condition);
    }
    result_.node = std::move(from_.node);
    if (is_grouped()) {
      bind_over_groups();
    } else {
      bind_over_rows();
    }
    if (select_.distinct) {
      add_distinct();
    }
    binder_.placement().add_order(result_.node, std::move(order_keys_));
    return std::move(result_);
  }

 private:
  bool is_grouped() const {
    const auto aggregates = [](const auto& item) { return contains_aggregate(item.expression); };
    return !select_.group_by.empty() || select_.group_by_all || select_.having ||
           std::any_of(select_.items.begin(), select_.items.end(), aggregates) ||
           std::any_of(order_by_.begin(), order_by_.end(), aggregates);
  }

  ExpressionPtr item_over_rows(std::size_t index) {
    const NamedColumn* column = list_.items()[index].column;
    return column != nullptr ? column->value : list_.bind(index, row_scope_);
  }

  void bind_over_rows() {
    result_.columns.reserve(list_.items().size());
    for (std::size_t index = 0; index < list_.items().size(); ++index) {
      result_.columns.push_back({list_.items()[index].name, item_over_rows(index)});
    }
    bind_order(row_scope_);
  }

  void bind_over_groups() {
    GroupScope scope(bind_group_keys(), row_scope_, list_, binder_);
    for (std::size_t index = 0; index < list_.items().size(); ++index) {
      const SelectList::Item& item = list_.items()[index];
      result_.columns.push_back({item.name, item.column != nullptr
                                                ? scope.grouped(*item.column, item.position)
                                                : list_.bind(index, scope)});
    }
    const ExpressionPtr having = select_.having ? bind_condition(*select_.having, scope) : nullptr;
    bind_order(scope);

    binder_.placement().drop_order(result_.node);
    logical::put_above(result_.node, scope.finish());
    if (having != nullptr) {
      binder_.placement().add_filter(result_.node, having);
    }
  }

  std::vector<ExpressionPtr> bind_group_keys() {
    std::vector<ExpressionPtr> keys;
    for (const sql::Expr& key : select_.group_by) {
      const auto item = list_.at_position(key, "GROUP BY");
      keys.push_back(item ? item_over_rows(*item) : bind_expression(key, row_scope_));
    }
    for (std::size_t index = 0; select_.group_by_all && index < list_.items().size(); ++index) {
      const sql::Expr* expression = list_.items()[index].expression;
      if (expression == nullptr || !contains_aggregate(*expression)) {
        ExpressionPtr key = item_over_rows(index);
        if (!key->is_constant()) {
          keys.push_back(std::move(key));
        }
      }
    }
    return essential_keys(keys);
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
  BoundRows result_;
  std::vector<OrderKey> order_keys_;
};

}  // namespace

BoundRows bind_select(const sql::Select& select, BoundRows from,
                      std::span<const sql::OrderItem> order_by, StatementBinder& binder,
                      const Surroundings& surroundings) {
  return SelectBinder(select, std::move(from), order_by, binder, surroundings).bind();
}

const logical::Aggregate& keep_distinct(BoundRows& rows, StatementBinder& binder) {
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
