#include "query/plan/unions.h"

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <utility>

#include "base/letter_case.h"
#include "query/expression/build.h"
#include "query/plan/select.h"

namespace hermod::query {
namespace {

/// One column of a union.
struct UnitedColumn {
  std::string name;
  /// By branch. Null where a branch lacks it.
  std::vector<ExpressionPtr> values;
};

bool is_missing(const ExpressionPtr& value) {
  return value == nullptr || (value->is_constant() && value->value.is_null());
}

Type united_type(const UnitedColumn& column) {
  std::optional<Type> united;
  for (const ExpressionPtr& value : column.values) {
    if (is_missing(value)) {
      continue;
    }
    if (!united || *united == value->type) {
      united = value->type;
    } else if (is_string(*united) && is_string(value->type)) {
      united = Type::kText;
    } else {
      united = common_type(*united, value->type).value_or(Type::kVarchar);
    }
  }
  return united.value_or(Type::kVarchar);
}

BoundRows unite(std::vector<BoundRows> branches, const std::vector<UnitedColumn>& columns,
                StatementBinder& binder) {
  logical::Slot slot = binder.new_slots(columns.size());
  logical::Union all{.first_slot = slot};
  all.branches.resize(branches.size());
  BoundRows rows;
  for (const UnitedColumn& column : columns) {
    const Type type = united_type(column);
    for (std::size_t branch = 0; branch < branches.size(); ++branch) {
      const ExpressionPtr& value = column.values[branch];
      all.branches[branch].push_back(is_missing(value) ? make_constant(Value::null(type))
                                                       : make_cast(value, type));
    }
    std::vector<ExpressionPtr> present = column.values;
    std::erase(present, nullptr);
    rows.columns.push_back(
        {column.name, refined(make_input(slot++, type, column.name), common_refinement(present))});
  }
  rows.node = logical::make_node(std::move(all));
  for (BoundRows& branch : branches) {
    rows.node->inputs.push_back(std::move(branch.node));
  }
  return rows;
}

/// Gives the columns of one branch after another their places in a union by name.
class ColumnsByName {
 public:
  explicit ColumnsByName(std::size_t branch_count) : branch_count_(branch_count) {}

  const std::vector<UnitedColumn>& columns() const { return columns_; }

  /// Exact spellings are paired first, then those that differ in case.
  void add(std::size_t branch, const std::vector<NamedColumn>& own) {
    std::vector<const NamedColumn*> unplaced;
    for (const NamedColumn& column : own) {
      if (!try_place(by_name_, column.name, branch, column)) {
        unplaced.push_back(&column);
      }
    }
    for (const NamedColumn* column : unplaced) {
      std::string folded_name = folded(column->name);
      if (!try_place(by_folded_name_, folded_name, branch, *column)) {
        by_name_.emplace(column->name, columns_.size());
        by_folded_name_.emplace(std::move(folded_name), columns_.size());
        columns_.push_back({column->name, std::vector<ExpressionPtr>(branch_count_)});
        columns_.back().values[branch] = column->value;
      }
    }
  }

 private:
  using Places = absl::flat_hash_map<std::string, std::size_t>;

  bool try_place(const Places& places, const std::string& key, std::size_t branch,
                 const NamedColumn& column) {
    const auto place = places.find(key);
    if (place == places.end() || columns_[place->second].values[branch] != nullptr) {
      return false;
    }
    columns_[place->second].values[branch] = column.value;
    return true;
  }

  const std::size_t branch_count_;
  std::vector<UnitedColumn> columns_;
  Places by_name_;
  Places by_folded_name_;
};

BoundRows unite_by_position(std::vector<BoundRows> branches, StatementBinder& binder) {
  std::vector<UnitedColumn> columns;
  for (std::size_t position = 0; position < branches.front().columns.size(); ++position) {
    columns.push_back({.name = branches.front().columns[position].name});
    for (const BoundRows& branch : branches) {
      columns.back().values.push_back(branch.columns[position].value);
    }
  }
  return unite(std::move(branches), columns, binder);
}

/// Groups the rows of both sides, and keeps the groups that have the right sides.
BoundRows compare_sides(sql::SetOperation operation, std::vector<BoundRows> sides,
                        StatementBinder& binder) {
  for (std::size_t side = 0; side < sides.size(); ++side) {
    sides[side].columns.push_back({"is_right", make_constant(Value::boolean(side > 0))});
  }
  BoundRows rows = unite_by_position(std::move(sides), binder);
  const ExpressionPtr is_right = rows.columns.back().value;
  rows.columns.pop_back();
  logical::Aggregate& groups = keep_distinct(rows, binder);
  const auto total = [&](std::string_view function) {
    groups.calls.push_back(make_aggregate_call(*find_aggregate(function), {is_right}));
    return make_input(groups.call_slots.emplace_back(binder.new_slots(1)), Type::kBoolean,
                      to_string(groups.calls.back()));
  };
  const ExpressionPtr any_right = total("max");
  binder.placement().add_filter(rows.node, operation == sql::SetOperation::kExcept
                                               ? make_not(any_right)
                                               : make_and({any_right, make_not(total("min"))}));
  return rows;
}

}  // namespace

BoundRows combine(sql::SetOperation operation, std::vector<BoundRows> branches,
                  StatementBinder& binder) {
  switch (operation) {
    case sql::SetOperation::kUnionAll:
      return unite_by_position(std::move(branches), binder);
    case sql::SetOperation::kUnionAllByName:
      return unite_by_name(std::move(branches), binder);
    default:
      return compare_sides(operation, std::move(branches), binder);
  }
}

BoundRows unite_by_name(std::vector<BoundRows> branches, StatementBinder& binder) {
  ColumnsByName by_name(branches.size());
  for (std::size_t branch = 0; branch < branches.size(); ++branch) {
    by_name.add(branch, branches[branch].columns);
  }
  return unite(std::move(branches), by_name.columns(), binder);
}

}  // namespace hermod::query
