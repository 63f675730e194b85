#include "query/expression/node.h"

#include <algorithm>

#include "base/conversion.h"
#include "base/error.h"
#include "query/expression/build.h"

namespace hermod::query {
namespace {

/// BETWEEN, aliases and views use a subtree twice, so a short statement can mean a huge tree.
constexpr std::size_t kMaxNodes = 1'000'000;
constexpr std::size_t kMaxHeight = 1'500;
/// A longer string is computed when it is needed, so that a plan stays about as small as its text.
constexpr std::size_t kMaxFoldedGrowthBytes = 1024;

void measure(Expression& node) {
  node.node_count = 1;
  node.height = 1;
  for (const ExpressionPtr& child : node.children) {
    node.node_count += child->node_count;
    node.height = std::max(node.height, child->height + 1);
    node.fallible = node.fallible || child->fallible;
  }
  if (node.node_count > kMaxNodes || node.height > kMaxHeight) {
    fail(ErrorCode::kLimitExceeded,
         "with its aliases and views written out, an expression passes the limit of {} parts or {} "
         "levels; simplify it",
         kMaxNodes, kMaxHeight);
  }
}

/// Nothing if it fails: the error is then raised only if a row gets there.
std::optional<Value> folded_value(const Expression& node) {
  std::vector<Vector> arguments;
  std::size_t longest = 0;
  for (const ExpressionPtr& child : node.children) {
    arguments.push_back(Vector::repeated(child->value, 1));
    longest = std::max(longest, child->value.as_string().size());
  }
  try {
    Value value = node.kernel(arguments).retyped(node.type).value_at(0);
    if (value.as_string().size() <= longest + kMaxFoldedGrowthBytes) {
      return value;
    }
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

ExpressionPtr finish_node(Expression node) {
  measure(node);
  const auto is_constant = [](const ExpressionPtr& child) { return child->is_constant(); };
  if (node.kernel && std::all_of(node.children.begin(), node.children.end(), is_constant)) {
    if (std::optional<Value> value = folded_value(node)) {
      return refined(make_constant(std::move(*value)), node.refinement);
    }
  }
  return std::make_shared<const Expression>(std::move(node));
}

bool rises_with_slots(const Expression& node) {
  if (!node.rising_child || node.child(*node.rising_child).type == Type::kDouble) {
    return false;
  }
  for (std::size_t index = 0; index < node.children.size(); ++index) {
    const Expression& child = node.child(index);
    if (index != *node.rising_child && (!child.is_constant() || child.value.is_null())) {
      return false;
    }
  }
  return true;
}

std::int64_t rising_value_at(const Expression& node, std::int64_t slot) {
  std::vector<Vector> arguments;
  for (std::size_t index = 0; index < node.children.size(); ++index) {
    const Expression& child = node.child(index);
    arguments.push_back(Vector::repeated(
        index == *node.rising_child ? Value::of_slot(child.type, slot) : child.value, 1));
  }
  return node.kernel(arguments).slot_at(0);
}

std::string describe_operand(const Expression& expression) {
  const std::string quoted = quoted_excerpt(to_string(expression));
  return fmt::format("{} ({})", quoted.substr(1, quoted.size() - 2), name_of(expression.type));
}

}  // namespace hermod::query
