#include "query/expression/expression.h"

#include <algorithm>

#include "query/expression/build.h"
#include "query/expression/node.h"

namespace hermod::query {
namespace {

using Kind = Expression::Kind;

template <typename T>
bool same_target(const std::shared_ptr<const T>& left, const std::shared_ptr<const T>& right) {
  return left == right || (left && right && *left == *right);
}

void collect_inputs(const Expression& expression, std::vector<std::size_t>& inputs) {
  if (expression.is_input()) {
    inputs.push_back(expression.input);
  }
  for (const ExpressionPtr& child : expression.children) {
    collect_inputs(*child, inputs);
  }
}

ExpressionPtr with_children(const Expression& node, std::vector<ExpressionPtr> children) {
  switch (node.kind) {
    case Kind::kCompare:
      return make_comparison(node.comparison, children[0], children[1]);
    case Kind::kIsNull:
      return make_is_null(children[0]);
    case Kind::kNot:
      return make_not(children[0]);
    case Kind::kAnd:
      return make_and(std::move(children));
    case Kind::kOr:
      return make_or(std::move(children));
    case Kind::kCase:
      return make_cast(make_case(std::move(children)), node.type);
    case Kind::kCoalesce:
      return make_cast(make_coalesce(std::move(children)), node.type);
    default:
      Expression changed = node;
      changed.children = std::move(children);
      return finish_node(std::move(changed));
  }
}

}  // namespace

bool same_expression(const Expression& left, const Expression& right) {
  if (&left == &right) {
    return true;
  }
  if (left.kind != right.kind || left.type != right.type || left.node_count != right.node_count) {
    return false;
  }
  if (left.is_input()) {
    return left.input == right.input;
  }
  const auto same_child = [](const ExpressionPtr& first, const ExpressionPtr& second) {
    return same_expression(*first, *second);
  };
  return left.name == right.name && left.value == right.value &&
         left.comparison == right.comparison && same_target(left.set, right.set) &&
         same_target(left.pattern, right.pattern) &&
         std::equal(left.children.begin(), left.children.end(), right.children.begin(),
                    right.children.end(), same_child);
}

std::vector<std::size_t> inputs_of(const Expression& expression) {
  std::vector<std::size_t> inputs;
  collect_inputs(expression, inputs);
  std::sort(inputs.begin(), inputs.end());
  inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
  return inputs;
}

std::vector<ExpressionPtr> conjuncts_of(const ExpressionPtr& condition) {
  if (condition->kind == Kind::kAnd) {
    return condition->children;
  }
  if (condition->is_constant() && condition->value == Value::boolean(true)) {
    return {};
  }
  return {condition};
}

ExpressionPtr rewrite(const ExpressionPtr& expression,
                      const std::function<ExpressionPtr(const ExpressionPtr&)>& replace) {
  if (ExpressionPtr replacement = replace(expression)) {
    const bool both_strings = is_string(replacement->type) && is_string(expression->type);
    return both_strings ? replacement : make_cast(std::move(replacement), expression->type);
  }
  std::vector<ExpressionPtr> children;
  children.reserve(expression->children.size());
  for (const ExpressionPtr& child : expression->children) {
    children.push_back(rewrite(child, replace));
  }
  return children == expression->children ? expression
                                          : with_children(*expression, std::move(children));
}

ExpressionPtr remap_inputs(const ExpressionPtr& expression,
                           const std::function<std::size_t(std::size_t)>& new_input) {
  if (expression->is_constant()) {
    return expression;
  }
  auto copy = std::make_shared<Expression>(*expression);
  if (copy->is_input()) {
    copy->input = new_input(copy->input);
  }
  for (ExpressionPtr& child : copy->children) {
    child = remap_inputs(child, new_input);
  }
  return copy;
}

std::optional<std::size_t> rising_input(const Expression& expression) {
  if (expression.is_input()) {
    return expression.input;
  }
  return rises_with_slots(expression) ? rising_input(expression.child(*expression.rising_child))
                                      : std::nullopt;
}

bool can_fail(const Expression& expression) {
  return expression.fallible;
}

}  // namespace hermod::query
