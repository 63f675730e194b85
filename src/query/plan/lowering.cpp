#include "query/plan/lowering.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "query/aggregate/aggregate.h"
#include "query/expression/build.h"
#include "query/operator/filter.h"
#include "query/operator/join/join.h"
#include "query/operator/project.h"
#include "query/operator/random_column.h"
#include "query/operator/union_all.h"
#include "query/operator/unnest.h"
#include "query/operator/values.h"
#include "query/scan/scan_operator.h"
#include "query/scan/scan_request.h"

namespace hermod::query::logical {
namespace {

/// The slots of a batch's columns, in their order. Each at most once.
class Layout {
 public:
  const std::vector<Slot>& slots() const { return slots_; }
  bool contains(Slot slot) const { return position_of(slot) < slots_.size(); }
  std::size_t position_of(Slot slot) const {
    return std::find(slots_.begin(), slots_.end(), slot) - slots_.begin();
  }

  void add(Slot slot) {
    if (!contains(slot)) {
      slots_.push_back(slot);
    }
  }
  /// Returns whether it was there.
  bool remove(Slot slot) { return std::erase(slots_, slot) > 0; }

  void add_inputs_of(const ExpressionPtr& expression) {
    for (const Slot slot : inputs_of(*expression)) {
      add(slot);
    }
  }
  void add_inputs_of(std::span<const ExpressionPtr> expressions) {
    for (const ExpressionPtr& expression : expressions) {
      add_inputs_of(expression);
    }
  }

  /// The same computation over positions in a batch.
  ExpressionPtr locate(const ExpressionPtr& expression) const {
    return remap_inputs(expression, [&](Slot slot) {
      const std::size_t position = position_of(slot);
      HERMOD_CHECK(position < slots_.size());
      return position;
    });
  }
  std::vector<ExpressionPtr> locate(std::span<const ExpressionPtr> expressions) const {
    std::vector<ExpressionPtr> located;
    located.reserve(expressions.size());
    for (const ExpressionPtr& expression : expressions) {
      located.push_back(locate(expression));
    }
    return located;
  }

 private:
  std::vector<Slot> slots_;
};

/// It has the slots that were asked for, and perhaps others.
struct Lowered {
  OperatorPtr rows;
  Layout layout;
};

/// Rough: enough to tell the smaller side of a join.
double estimated_rows(Node& node) {
  constexpr double kShareKept = 0.2;
  double rows = 0;
  if (const Scan* scan = node.as<Scan>()) {
    for (const table::SegmentEntry& entry : scan->snapshot->segments) {
      rows += entry.live_rows();
    }
    rows = scan->spread != nullptr ? static_cast<double>(live_rows_of(*scan->spread)) : rows;
    return scan->conditions.empty() ? rows : rows * kShareKept;
  }
  if (const Sequence* sequence = node.as<Sequence>()) {
    const auto& [type, first, last, step] = sequence->series;
    const double length =
        static_cast<double>(step.months) * 30 * kOneDay + static_cast<double>(step.nanoseconds);
    return std::abs((static_cast<double>(last) - static_cast<double>(first)) / length);
  }
  for (const NodePtr& input : node.inputs) {
    rows += estimated_rows(*input);
  }
  if (const Aggregate* aggregate = node.as<Aggregate>()) {
    return aggregate->keys.empty() ? 1 : rows * kShareKept;
  }
  if (const Order* order = node.as<Order>()) {
    return std::min(rows, static_cast<double>(order->window.end));
  }
  if (const Limit* limit = node.as<Limit>()) {
    return std::min(rows, static_cast<double>(limit->window.end));
  }
  return rows;
}

/// Null unless the node scans a table that other nodes have shards of.
Scan* spread_scan_at(Node& node) {
  Scan* scan = node.as<Scan>();
  return scan != nullptr && scan->spread != nullptr ? scan : nullptr;
}

bool is_grouped_on_other_nodes(Node& rows) {
  if (rows.as<Union>() == nullptr) {
    return spread_scan_at(rows) != nullptr;
  }
  return std::ranges::any_of(
      rows.inputs, [](const NodePtr& branch) { return spread_scan_at(*branch) != nullptr; });
}

ScanRequest request_for(const Scan& scan, const Layout& needed) {
  Layout read = needed;
  read.add_inputs_of(scan.conditions);
  ScanRequest request{.snapshot = scan.snapshot,
                      .output_count = needed.slots().size(),
                      .conditions = read.locate(scan.conditions),
                      .row_limit = scan.row_limit};
  for (const Slot slot : read.slots()) {
    request.columns.push_back(static_cast<ColumnId>(slot - scan.first_slot));
  }
  return request;
}

/// What a branch gives for some of a union's slots.
std::vector<ExpressionPtr> branch_outputs(const Union& all, std::size_t branch,
                                          const Layout& needed) {
  std::vector<ExpressionPtr> outputs;
  for (const Slot slot : needed.slots()) {
    outputs.push_back(all.branches[branch][slot - all.first_slot]);
  }
  return outputs;
}

void locate_in(const Layout& layout, AggregateRequest& request) {
  request.keys = layout.locate(request.keys);
  for (AggregateCall& call : request.calls) {
    call.arguments = layout.locate(call.arguments);
    call.filter = call.filter != nullptr ? layout.locate(call.filter) : nullptr;
  }
}

OrderRequest request_for(const Order& order, const Layout& layout) {
  OrderRequest request{.offset = order.window.begin};
  if (order.window.has_end()) {
    request.limit = order.window.end - order.window.begin;
  }
  for (const OrderKey& key : order.keys) {
    request.keys.push_back({layout.locate(key.expression), key.ordering});
  }
  return request;
}

class Lowering {
 public:
  explicit Lowering(QueryContext& context) : context_(context) {}

  OperatorPtr project(Node& node, std::span<const ExpressionPtr> outputs) {
    Layout needed;
    needed.add_inputs_of(outputs);
    Lowered input = lower(node, needed);
    return make_project(std::move(input.rows), input.layout.locate(outputs));
  }

 private:
  using Inputs = std::vector<NodePtr>;

  Lowered lower(Node& node, const Layout& needed) {
    return std::visit([&](auto& step) { return lower(step, node.inputs, needed); }, node.step);
  }

  SpreadScan spread(const Scan& scan, const Layout& needed) {
    return {scan.spread, request_for(scan, needed), context_};
  }

  Lowered lower(Scan& scan, Inputs& /*inputs*/, const Layout& needed) {
    if (scan.spread != nullptr) {
      return {spread(scan, needed).rows(), needed};
    }
    return {std::make_unique<ScanOperator>(request_for(scan, needed)), needed};
  }

  static Lowered lower(Values& values, Inputs& /*inputs*/, const Layout& /*needed*/) {
    Layout layout;
    for (std::size_t column = 0; column < values.types.size(); ++column) {
      layout.add(values.first_slot + column);
    }
    return {make_values(std::move(values.types), std::move(values.batches)), layout};
  }

  static Lowered lower(Sequence& sequence, Inputs& /*inputs*/, const Layout& /*needed*/) {
    Layout layout;
    layout.add(sequence.slot);
    return {make_series(sequence.series), layout};
  }

  Lowered lower(Filter& filter, Inputs& inputs, Layout needed) {
    needed.add_inputs_of(filter.conditions);
    Lowered input = lower(*inputs[0], needed);
    return {make_filter(std::move(input.rows), make_and(input.layout.locate(filter.conditions))),
            input.layout};
  }

  Lowered lower(Compute& compute, Inputs& inputs, const Layout& needed) {
    const auto is_computed = [&](Slot slot) { return slot >= compute.first_slot; };
    Layout below;
    for (const Slot slot : needed.slots()) {
      if (is_computed(slot)) {
        below.add_inputs_of(compute.expressions[slot - compute.first_slot]);
      } else {
        below.add(slot);
      }
    }
    Lowered input = lower(*inputs[0], below);
    std::vector<ExpressionPtr> outputs;
    for (const Slot slot : needed.slots()) {
      const std::size_t position = input.layout.position_of(slot);
      outputs.push_back(is_computed(slot)
                            ? input.layout.locate(compute.expressions[slot - compute.first_slot])
                            : make_input(position, input.rows->types()[position]));
    }
    return {make_project(std::move(input.rows), std::move(outputs)), needed};
  }

  Lowered lower(Random& random, Inputs& inputs, Layout needed) {
    needed.remove(random.slot);
    Lowered input = lower(*inputs[0], needed);
    input.layout.add(random.slot);
    return {make_random_column(std::move(input.rows)), input.layout};
  }

  Lowered lower(Unnest& unnest, Inputs& inputs, Layout needed) {
    needed.remove(unnest.slot);
    needed.add_inputs_of(unnest.list);
    Lowered input = lower(*inputs[0], needed);
    OperatorPtr rows = make_unnest(std::move(input.rows), input.layout.locate(unnest.list));
    input.layout.add(unnest.slot);
    return {std::move(rows), input.layout};
  }

  Lowered lower(Window& window, Inputs& inputs, Layout needed) {
    WindowRequest& request = window.request;
    std::vector<WindowCall> calls = std::exchange(request.calls, {});
    std::vector<Slot> slots;
    for (std::size_t call = 0; call < calls.size(); ++call) {
      if (needed.remove(window.call_slots[call])) {
        slots.push_back(window.call_slots[call]);
        request.calls.push_back(std::move(calls[call]));
      }
    }
    if (slots.empty()) {
      return lower(*inputs[0], needed);
    }
    request.for_each_expression([&](ExpressionPtr& each) { needed.add_inputs_of(each); });
    Lowered input = lower(*inputs[0], needed);
    request.for_each_expression([&](ExpressionPtr& each) { each = input.layout.locate(each); });
    for (const Slot slot : slots) {
      input.layout.add(slot);
    }
    return {make_window(std::move(input.rows), std::move(request), context_), input.layout};
  }

  /// `order` is the step right above, if that is an order.
  Lowered lower(Aggregate& aggregate, Inputs& inputs, const Layout& needed,
                const Order* order = nullptr) {
    AggregateRequest request{.keys = aggregate.keys};
    Layout layout;
    Layout below;
    for (std::size_t key = 0; key < aggregate.keys.size(); ++key) {
      layout.add(aggregate.first_key_slot + key);
    }
    below.add_inputs_of(aggregate.keys);
    for (std::size_t call = 0; call < aggregate.calls.size(); ++call) {
      if (needed.contains(aggregate.call_slots[call])) {
        layout.add(aggregate.call_slots[call]);
        request.calls.push_back(std::move(aggregate.calls[call]));
        below.add_inputs_of(request.calls.back().arguments);
        if (request.calls.back().filter != nullptr) {
          below.add_inputs_of(request.calls.back().filter);
        }
      }
    }
    if (layout.slots().empty()) {
      return {make_values({}, {Batch{.row_count = 1}}), layout};
    }

    if (order != nullptr) {
      request.leading = leading_groups(*order, layout);
    }
    if (is_grouped_on_other_nodes(*inputs[0])) {
      locate_in(below, request);
      return {make_aggregate(partial_groups(*inputs[0], below, request),
                             request.in_stage(AggregateStage::kLast)),
              layout};
    }
    Lowered input = lower(*inputs[0], below);
    locate_in(input.layout, request);
    return {make_aggregate(std::move(input.rows), std::move(request)), layout};
  }

  /// Of a scan or a union. The request is over `columns`.
  OperatorPtr partial_groups(Node& rows, const Layout& columns, const AggregateRequest& request) {
    if (const Union* all = rows.as<Union>()) {
      std::vector<OperatorPtr> branches;
      for (std::size_t branch = 0; branch < rows.inputs.size(); ++branch) {
        branches.push_back(
            partial_groups(*rows.inputs[branch], branch_outputs(*all, branch, columns), request));
      }
      return make_union_all(std::move(branches));
    }
    const Scan& scan = *rows.as<Scan>();
    std::vector<ExpressionPtr> outputs;
    for (const Slot slot : columns.slots()) {
      outputs.push_back(make_input(slot, scan.snapshot->schema().type_of(slot - scan.first_slot)));
    }
    return partial_groups(rows, outputs, request);
  }

  OperatorPtr partial_groups(Node& rows, std::span<const ExpressionPtr> outputs,
                             const AggregateRequest& request) {
    const Scan* scan = spread_scan_at(rows);
    if (scan == nullptr) {
      return make_aggregate(project(rows, outputs), request.in_stage(AggregateStage::kFirst));
    }
    Layout needed;
    needed.add_inputs_of(outputs);
    return spread(*scan, needed).partial_groups(needed.locate(outputs), request);
  }

  std::optional<LeadingGroups> leading_groups(const Order& order, const Layout& groups) const {
    const OrderKey& first = order.keys.front();
    if (context_.is_plain() || !order.window.has_end() || !first.expression->is_input()) {
      return std::nullopt;
    }
    return LeadingGroups{.key = {groups.position_of(first.expression->input), first.ordering},
                         .count = order.window.end};
  }

  Lowered lower(Order& order, Inputs& inputs, Layout needed) {
    for (const OrderKey& key : order.keys) {
      needed.add_inputs_of(key.expression);
    }
    const bool is_empty = order.window.begin == order.window.end;
    if (const Scan* scan = spread_scan_at(*inputs[0]); scan != nullptr && !is_empty) {
      return {spread(*scan, needed).ordered(request_for(order, needed)), needed};
    }
    Aggregate* aggregate = inputs[0]->as<Aggregate>();
    Lowered input = aggregate != nullptr ? lower(*aggregate, inputs[0]->inputs, needed, &order)
                                         : lower(*inputs[0], needed);
    if (is_empty) {
      return {make_limit(std::move(input.rows), order.window), input.layout};
    }
    return {make_order(std::move(input.rows), request_for(order, input.layout), context_),
            input.layout};
  }

  Lowered lower(Limit& limit, Inputs& inputs, const Layout& needed) {
    Lowered input = lower(*inputs[0], needed);
    return {make_limit(std::move(input.rows), limit.window), input.layout};
  }

  Lowered lower(Union& all, Inputs& inputs, const Layout& needed) {
    std::vector<OperatorPtr> branches;
    for (std::size_t branch = 0; branch < inputs.size(); ++branch) {
      branches.push_back(project(*inputs[branch], branch_outputs(all, branch, needed)));
    }
    return {make_union_all(std::move(branches)), needed};
  }

  Lowered lower(Join& join, Inputs& inputs, Layout needed) {
    const bool builds_left =
        !context_.is_plain() && estimated_rows(*inputs[0]) < estimated_rows(*inputs[1]);
    needed.add_inputs_of(join.conditions);
    needed.add_inputs_of(join.left_keys);
    needed.add_inputs_of(join.right_keys);
    Layout left;
    Layout right;
    for (const Slot slot : needed.slots()) {
      (slot < join.first_right_slot ? left : right).add(slot);
    }

    Lowered probe = lower(*inputs[0], left);
    Lowered build = lower(*inputs[1], right);
    JoinRequest request{
        .probe_keys = probe.layout.locate(join.left_keys),
        .build_keys = build.layout.locate(join.right_keys),
        .unmatched_probe = join.keeps_left() ? Unmatched::kPaddedWithNulls : Unmatched::kDropped,
        .unmatched_build = join.keeps_right() ? Unmatched::kPaddedWithNulls : Unmatched::kDropped};
    if (builds_left) {
      std::swap(probe, build);
      std::swap(request.probe_keys, request.build_keys);
      std::swap(request.unmatched_probe, request.unmatched_build);
    }
    Layout layout = probe.layout;
    for (const Slot slot : build.layout.slots()) {
      layout.add(slot);
    }
    if (!join.conditions.empty()) {
      request.condition = make_and(layout.locate(join.conditions));
    }
    return {make_join(std::move(probe.rows), std::move(build.rows), std::move(request)), layout};
  }

  QueryContext& context_;
};

}  // namespace

OperatorPtr lower(Node& node, std::span<const ExpressionPtr> outputs, QueryContext& context) {
  return Lowering(context).project(node, outputs);
}

}  // namespace hermod::query::logical
