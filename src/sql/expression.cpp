#include "sql/expression.h"

#include <algorithm>

namespace hermod::sql {

const CallClauses& clauses_of(const Expr& node) {
  static const CallClauses kNone;
  return node.clauses != nullptr ? *node.clauses : kNone;
}

std::vector<const Expr*> parts_of(const CallClauses& clauses) {
  std::vector<const Expr*> parts;
  const auto add_order = [&](const std::vector<OrderItem>& items) {
    for (const OrderItem& item : items) {
      parts.push_back(&item.expression);
    }
  };
  const auto add_optional = [&](const std::optional<Expr>& part) {
    if (part) {
      parts.push_back(&*part);
    }
  };
  add_order(clauses.order_by);
  add_optional(clauses.filter);
  if (const std::optional<Window>& window = clauses.window) {
    for (const Expr& key : window->partition_by) {
      parts.push_back(&key);
    }
    add_order(window->order_by);
    if (window->frame) {
      add_optional(window->frame->start.distance);
      add_optional(window->frame->end.distance);
    }
  }
  return parts;
}

bool any_node(const Expr& root, const std::function<bool(const Expr&)>& test) {
  const auto in_operand = [&](const Expr& operand) { return any_node(operand, test); };
  const auto in_part = [&](const Expr* part) { return any_node(*part, test); };
  return test(root) || std::ranges::any_of(root.operands, in_operand) ||
         std::ranges::any_of(parts_of(clauses_of(root)), in_part);
}

}  // namespace hermod::sql
