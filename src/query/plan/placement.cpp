#include "query/plan/placement.h"

#include <algorithm>
#include <utility>

#include "query/expression/build.h"

namespace hermod::query::logical {
namespace {

/// A condition grows as it takes in the expressions that it passes. Past this size it stops.
constexpr std::size_t kMaxPushedNodes = 20'000;
/// Up to here it is cheaper to find each branch's best rows than to order all of them.
constexpr std::uint64_t kMaxRowsOrderedTwice = 10'000;

/// Both hold for a constant.
bool reads_only_below(const Expression& expression, Slot bound) {
  const std::vector<Slot> slots = inputs_of(expression);
  return slots.empty() || slots.back() < bound;
}

bool reads_only_from(const Expression& expression, Slot bound) {
  const std::vector<Slot> slots = inputs_of(expression);
  return slots.empty() || slots.front() >= bound;
}

/// The expression with `values` in place of the slots from `first`, which are all that it reads.
ExpressionPtr substituted(const ExpressionPtr& expression, Slot first,
                          std::span<const ExpressionPtr> values) {
  return rewrite(expression, [&](const ExpressionPtr& node) {
    return node->is_input() ? values[node->input - first] : nullptr;
  });
}

/// Makes a key of an equality between the two sides. Returns whether that settles it.
bool try_add_key(Join& join, const Expression& conjunct) {
  if (conjunct.kind != Expression::Kind::kCompare || conjunct.comparison != Comparison::kEqual ||
      conjunct.child(1).is_constant()) {
    return false;
  }
  ExpressionPtr left = conjunct.children[0];
  ExpressionPtr right = conjunct.children[1];
  if (!reads_only_below(*left, join.first_right_slot)) {
    std::swap(left, right);
  }
  if (!reads_only_below(*left, join.first_right_slot) ||
      !reads_only_from(*right, join.first_right_slot)) {
    return false;
  }
  // Large integers that differ can round to one DOUBLE, so such a key only narrows.
  const bool exact = (left->type == Type::kDouble) == (right->type == Type::kDouble);
  join.left_keys.push_back(exact ? left : make_cast(left, Type::kDouble));
  join.right_keys.push_back(exact ? right : make_cast(right, Type::kDouble));
  return exact;
}

}  // namespace

void Placement::add_filter(NodePtr& node, const ExpressionPtr& condition) const {
  for (const ExpressionPtr& conjunct : conjuncts_of(condition)) {
    add_conjunct(node, conjunct);
  }
}

void Placement::add_conjunct(NodePtr& node, const ExpressionPtr& conjunct) const {
  if (auto* scan = node->as<Scan>()) {
    scan->conditions.push_back(conjunct);
    return;
  }
  if (!context_.is_plain() && try_push(*node, conjunct)) {
    return;
  }
  if (node->as<Filter>() == nullptr) {
    put_above(node, Filter{});
  }
  node->as<Filter>()->conditions.push_back(conjunct);
}

bool Placement::try_push(Node& node, const ExpressionPtr& conjunct) const {
  if (node.as<Union>() != nullptr) {
    return try_push_into_branches(node, conjunct);
  }
  const Join* join = node.as<Join>();
  if (join != nullptr && join->kind == sql::JoinKind::kInner) {
    add_join_conjunct(node, conjunct);
    return true;
  }
  // Further down it would meet rows that the steps between remove.
  if (can_fail(*conjunct)) {
    return false;
  }
  if (node.as<Filter>() != nullptr) {
    return try_push(*node.inputs[0], conjunct);
  }
  if (node.as<Aggregate>() != nullptr) {
    return try_push_below_groups(node, conjunct);
  }
  if (join != nullptr && !join->keeps_left() &&
      reads_only_from(*conjunct, join->first_right_slot)) {
    add_conjunct(node.inputs[1], conjunct);
    return true;
  }
  const Order* order = node.as<Order>();
  const Compute* compute = node.as<Compute>();
  const Random* random = node.as<Random>();
  const bool passes = (order != nullptr && order->window.keeps_all()) ||
                      (compute != nullptr && reads_only_below(*conjunct, compute->first_slot)) ||
                      (random != nullptr && reads_only_below(*conjunct, random->slot)) ||
                      (join != nullptr && !join->keeps_right() &&
                       reads_only_below(*conjunct, join->first_right_slot));
  if (passes) {
    add_conjunct(node.inputs[0], conjunct);
  }
  return passes;
}

bool Placement::try_push_into_branches(Node& node, const ExpressionPtr& conjunct) const {
  const Union& all = *node.as<Union>();
  std::vector<ExpressionPtr> conditions;
  for (const std::vector<ExpressionPtr>& branch : all.branches) {
    conditions.push_back(substituted(conjunct, all.first_slot, branch));
    if (!has_at_most(*conditions.back(), kMaxPushedNodes)) {
      return false;
    }
  }
  for (std::size_t branch = 0; branch < conditions.size(); ++branch) {
    add_filter(node.inputs[branch], conditions[branch]);
  }
  return true;
}

bool Placement::try_push_below_groups(Node& node, const ExpressionPtr& conjunct) const {
  const Aggregate& groups = *node.as<Aggregate>();
  if (groups.keys.empty() ||
      !reads_only_below(*conjunct, groups.first_key_slot + groups.keys.size())) {
    return false;
  }
  const ExpressionPtr condition = substituted(conjunct, groups.first_key_slot, groups.keys);
  if (!has_at_most(*condition, kMaxPushedNodes)) {
    return false;
  }
  add_filter(node.inputs[0], condition);
  return true;
}

void Placement::add_join_condition(Node& join, const ExpressionPtr& condition) const {
  for (const ExpressionPtr& conjunct : conjuncts_of(condition)) {
    add_join_conjunct(join, conjunct);
  }
}

void Placement::add_join_conjunct(Node& node, const ExpressionPtr& conjunct) const {
  Join& join = *node.as<Join>();
  const bool may_push = !context_.is_plain() && !can_fail(*conjunct);
  if (may_push && !join.keeps_right() && reads_only_from(*conjunct, join.first_right_slot)) {
    add_conjunct(node.inputs[1], conjunct);
  } else if (may_push && !join.keeps_left() && reads_only_below(*conjunct, join.first_right_slot)) {
    add_conjunct(node.inputs[0], conjunct);
  } else if (!try_add_key(join, *conjunct)) {
    join.conditions.push_back(conjunct);
  }
}

void Placement::add_order(NodePtr& node, std::vector<OrderKey> keys) const {
  std::erase_if(keys, [](const OrderKey& key) { return key.expression->is_constant(); });
  if (!keys.empty()) {
    drop_order(node);
    put_above(node, Order{.keys = std::move(keys)});
  }
}

void Placement::drop_order(NodePtr& node) const {
  const Order* order = node->as<Order>();
  if (order != nullptr && order->window.keeps_all() && !context_.is_plain()) {
    node = std::move(node->inputs[0]);
  }
}

void Placement::add_limit(NodePtr& node, RowWindow window) const {
  if (window.keeps_all()) {
    return;
  }
  if (node->as<Compute>() != nullptr) {
    add_limit(node->inputs[0], window);
  } else if (auto* order = node->as<Order>()) {
    order->window = order->window.narrowed(window);
    if (order->window.end <= kMaxRowsOrderedTwice) {
      cut_short(*node->inputs[0], order->keys, order->window.end);
    }
  } else {
    if (window.has_end()) {
      cut_short(*node, {}, window.end);
    }
    put_above(node, Limit{window});
  }
}

/// Only the node's first rows by `keys`, or any so many if there are none, will be used.
void Placement::cut_short(Node& node, std::span<const OrderKey> keys, std::uint64_t rows) const {
  if (context_.is_plain()) {
    return;
  }
  if (auto* scan = node.as<Scan>(); scan != nullptr && keys.empty()) {
    scan->row_limit = rows;
  }
  const Union* all = node.as<Union>();
  for (std::size_t branch = 0; all != nullptr && branch < all->branches.size(); ++branch) {
    NodePtr& input = node.inputs[branch];
    if (input->as<Scan>() == nullptr) {
      continue;
    }
    std::vector<OrderKey> own(keys.begin(), keys.end());
    for (OrderKey& key : own) {
      key.expression = substituted(key.expression, all->first_slot, all->branches[branch]);
    }
    add_order(input, std::move(own));
    add_limit(input, {.end = rows});
  }
}

}  // namespace hermod::query::logical
