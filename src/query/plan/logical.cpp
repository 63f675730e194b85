#include "query/plan/logical.h"

#include <algorithm>

namespace hermod::query::logical {
namespace {

bool fits_in(const Expression& expression, std::size_t& room) {
  if (room == 0) {
    return false;
  }
  --room;
  return std::all_of(expression.children.begin(), expression.children.end(),
                     [&](const ExpressionPtr& child) { return fits_in(*child, room); });
}

}  // namespace

NodePtr make_node(Node::Step step) {
  return std::make_unique<Node>(Node{.step = std::move(step)});
}

void put_above(NodePtr& node, Node::Step step) {
  NodePtr parent = make_node(std::move(step));
  parent->inputs.push_back(std::move(node));
  node = std::move(parent);
}

bool has_at_most(const Expression& expression, std::size_t nodes) {
  return fits_in(expression, nodes);
}

}  // namespace hermod::query::logical
