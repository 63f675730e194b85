#include "query/plan/grouping_sets.h"

#include <algorithm>
#include <utility>

#include "query/expression/build.h"

namespace hermod::query {

GroupingSets::GroupingSets(std::span<const sql::GroupingSet> sets, std::vector<ExpressionPtr> keys,
                           logical::NodePtr& node, StatementBinder& binder)
    : sets_(sets),
      keys_(std::move(keys)),
      set_number_(make_input(binder.new_slots(1), Type::kBigint, "grouping_set")) {
  const logical::Slot slot = set_number_->input;
  const Series numbers{.last = std::ssize(sets) - 1, .step = {.nanoseconds = 1}};
  binder.placement().drop_order(node);
  logical::put_above(node, logical::Join{.first_right_slot = slot});
  node->inputs.push_back(logical::make_node(logical::Sequence{slot, numbers}));
}

ExpressionPtr GroupingSets::has_key(const Expression& key) const {
  const auto is_key = [&](std::size_t position) { return same_expression(*keys_[position], key); };
  std::vector<ExpressionPtr> numbers;
  for (std::int64_t set = 0; set < std::ssize(sets_); ++set) {
    if (std::ranges::any_of(sets_[set], is_key)) {
      numbers.push_back(make_bigint(set));
    }
  }
  return make_in(set_number_, std::move(numbers));
}

void GroupingSets::blank_keys(logical::Aggregate& groups) const {
  for (ExpressionPtr& key : groups.keys) {
    if (key != set_number_) {
      key = make_case({has_key(*key), key, make_constant(Value::null(key->type))});
    }
  }
}

}  // namespace hermod::query
