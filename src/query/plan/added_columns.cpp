#include "query/plan/added_columns.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/expression/node.h"
#include "query/plan/select_list.h"
#include "query/plan/special_function.h"
#include "query/plan/statement_binder.h"
#include "query/plan/windows.h"

namespace hermod::query {
namespace {

bool same_order(const WindowRequest& left, const WindowRequest& right) {
  const auto same = [](const ExpressionPtr& first, const ExpressionPtr& second) {
    return same_expression(*first, *second);
  };
  const auto same_key = [&](const OrderKey& first, const OrderKey& second) {
    return first.ordering == second.ordering && same(first.expression, second.expression);
  };
  return std::ranges::equal(left.partition_keys, right.partition_keys, same) &&
         std::ranges::equal(left.order_keys, right.order_keys, same_key);
}

}  // namespace

ExpressionPtr AddedColumns::bind(const sql::Expr& node, Scope& scope) {
  if (node.kind != sql::ExprKind::kCall || (select_ == nullptr && node.name != "random")) {
    return nullptr;
  }
  if (const auto known = bound_.find(&node); known != bound_.end()) {
    return known->second;
  }
  ExpressionPtr column = bind_call(node, scope);
  // A window's own expressions may be copies, whose addresses are used again.
  if (column != nullptr && select_ != nullptr) {
    bound_.emplace(&node, column);
  }
  return column;
}

ExpressionPtr AddedColumns::bind_call(const sql::Expr& call, Scope& scope) {
  if (call.name == "random") {
    check_argument_count({"random"}, call.operands.size());
    if (list_ != nullptr && list_->is_binding_an_item()) {
      fail(ErrorCode::kBadRequest,
           "WHERE would draw this random() anew for its alias; select it in a subquery");
    }
    return make_input(randoms_.emplace_back(logical::Random{binder_.new_random_slot()}).slot,
                      Type::kDouble, "random()");
  }
  if (call.name == "unnest") {
    return bind_unnest(call, scope);
  }
  const sql::Select* select = std::exchange(select_, nullptr);
  const absl::Cleanup restore = [&] { select_ = select; };
  return bind_window_call(call, select->windows, scope,
                          [&](WindowRequest request) { return add_window(std::move(request)); });
}

ExpressionPtr AddedColumns::bind_unnest(const sql::Expr& call, Scope& scope) {
  check_argument_count({"unnest", "list"}, call.operands.size());
  const ExpressionPtr list = bind_expression(call.operands[0], scope);
  if (!is_string(list->type)) {
    fail(ErrorCode::kTypeMismatch, "unnest() needs a list, not {}", describe_operand(*list));
  }
  if (!unnest_) {
    unnest_ = {binder_.new_slots(1), list};
  } else if (!same_expression(*unnest_->list, *list)) {
    fail(ErrorCode::kBadRequest, "a SELECT can unnest only one list; use a subquery for another");
  }
  return make_input(unnest_->slot, Type::kVarchar, "unnest()");
}

ExpressionPtr AddedColumns::add_window(WindowRequest request) {
  WindowCall call = std::move(request.calls.back());
  request.calls.clear();
  auto step = std::ranges::find_if(
      windows_, [&](const auto& known) { return same_order(known.request, request); });
  if (step == windows_.end()) {
    step = windows_.insert(step, {.request = std::move(request)});
  }
  ExpressionPtr column =
      make_input(step->call_slots.emplace_back(binder_.new_slots(1)), call.type, call.name);
  step->request.calls.push_back(std::move(call));
  return column;
}

void AddedColumns::add_steps(logical::NodePtr& node) {
  for (const logical::Random& random : std::exchange(randoms_, {})) {
    logical::put_above(node, random);
  }
  for (logical::Window& window : std::exchange(windows_, {})) {
    logical::put_above(node, std::move(window));
  }
  if (unnest_) {
    logical::put_above(node, *std::exchange(unnest_, std::nullopt));
  }
}

}  // namespace hermod::query
