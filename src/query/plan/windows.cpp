#include "query/plan/windows.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/expression/interval_binder.h"
#include "query/expression/node.h"
#include "query/plan/aggregates.h"
#include "query/plan/bound_rows.h"
#include "query/plan/special_function.h"

namespace hermod::query {
namespace {

using enum WindowKind;

struct WindowFunction {
  SpecialFunction listed;
  WindowKind kind;
  /// The call's number unless an argument gives it, or else that argument's sign.
  std::int64_t number = 1;
};

constexpr auto kFunctions = std::to_array<WindowFunction>({
    {{"row_number", "", "The row's place in its partition, from 1."}, kRowNumber},
    {{"rank", "", "The place of the first row that ties with it."}, kRank},
    {{"dense_rank", "", "The same, with no gaps after ties."}, kDenseRank},
    {{"percent_rank", "", "The rank, scaled from 0 to 1."}, kPercentRank},
    {{"cume_dist", "", "The share of the rows that precede it or tie with it."}, kCumulativeShare},
    {{"ntile", "parts", "Which of so many equal parts it is in."}, kTile},
    {{"lag", "x[, rows, default]", "x so many rows earlier: by default, one."}, kShifted, -1},
    {{"lead", "x[, rows, default]", "x so many rows later."}, kShifted},
    {{"first_value", "x", "x in the first row of the frame."}, kNthValue},
    {{"first", "x", "The same as `first_value`."}, kNthValue},
    {{"last_value", "x", "x in the last row of the frame."}, kNthValue, -1},
    {{"last", "x", "The same as `last_value`."}, kNthValue, -1},
    {{"nth_value", "x, number", "x in that row of the frame."}, kNthValue},
});

/// More than any partition has rows, yet far from overflowing.
constexpr std::int64_t kEndless = std::int64_t{1} << 33;

std::int64_t bind_window_count(const sql::Expr& written, std::int64_t least, Scope& scope) {
  const ExpressionPtr count = bind_expression(written, scope);
  if (!count->is_constant() || count->value.is_null() || count->type != Type::kBigint ||
      count->value.slot() < least) {
    fail_at(written.position, ErrorCode::kInvalidValue, "this must be a constant whole number{}",
            least < 0 ? "" : fmt::format(" of at least {}", least));
  }
  return std::clamp(count->value.slot(), -kEndless, kEndless);
}

/// With what its bases supply.
sql::Window resolved(sql::Window window, std::span<const sql::NamedWindow> named) {
  while (window.base) {
    const sql::Name name = *window.base;
    const auto found = std::ranges::find_if(
        named, [&](const auto& each) { return can_mean(name, each.name.text); });
    if (found == named.end()) {
      fail_at(name.position, ErrorCode::kBadRequest,
              R"(there is no window "{0}"; define it with WINDOW {0} AS (...))", name.text);
    }
    const sql::Window& base = found->window;
    window = {.base = base.base,
              .partition_by = (window.partition_by.empty() ? base : window).partition_by,
              .order_by = (window.order_by.empty() ? base : window).order_by,
              .frame = window.frame ? window.frame : base.frame};
    named = named.first(found - named.begin());
  }
  return window;
}

class WindowBinder {
 public:
  WindowBinder(const sql::Window& window, Scope& scope, const AddWindow& add)
      : scope_(scope), add_(add) {
    for (const sql::Expr& key : window.partition_by) {
      request_.partition_keys.push_back(bind_expression(key, scope));
    }
    for (const sql::OrderItem& item : window.order_by) {
      request_.order_keys.push_back({bind_expression(item.expression, scope), ordering_of(item)});
    }
    if (const std::optional<sql::Frame>& frame = window.frame) {
      frame_ = {frame->unit, bind_bound(frame->start, frame->unit),
                bind_bound(frame->end, frame->unit)};
    }
  }

  ExpressionPtr aggregate(const sql::Expr& call) const {
    if (call.distinct && frame_.start.edge != sql::FrameEdge::kUnboundedPreceding) {
      fail(ErrorCode::kBadRequest, "with DISTINCT, a frame must start at UNBOUNDED PRECEDING");
    }
    return bind_aggregate(call, scope_, [&](const AggregateCall& part) {
      return add(
          {.kind = kAggregate, .type = part.type, .name = to_string(part), .aggregate = part});
    });
  }

  ExpressionPtr function(const WindowFunction& function, const sql::Expr& written) const {
    const sql::CallClauses& clauses = sql::clauses_of(written);
    if (written.distinct || clauses.filter || !clauses.order_by.empty()) {
      fail(ErrorCode::kSyntax,
           "DISTINCT, FILTER and ORDER BY before OVER are for aggregates, and {}() is not one",
           written.name);
    }
    check_argument_count(function.listed, written.operands.size());
    WindowCall call{.kind = function.kind,
                    .name = written.name + "()",
                    .number = function.number,
                    .ignores_nulls = clauses.ignores_nulls};
    if (call.kind == kShifted || call.kind == kNthValue) {
      return picked_value(std::move(call), written.operands);
    }
    call.type =
        call.kind == kPercentRank || call.kind == kCumulativeShare ? Type::kDouble : Type::kBigint;
    call.number = call.kind == kTile ? bind_window_count(written.operands[0], 1, scope_) : 0;
    return add(std::move(call));
  }

 private:
  ExpressionPtr add(WindowCall call) const {
    WindowRequest request = request_;
    call.frame = frame_;
    request.calls.push_back(std::move(call));
    return add_(std::move(request));
  }

  ExpressionPtr picked_value(WindowCall call, std::span<const sql::Expr> arguments) const {
    const auto pick = [&](const ExpressionPtr& value) {
      call.argument = value;
      call.type = value->type;
      return call.number == 0 ? value : refined(add(call), value->refinement);
    };
    if (arguments.size() > 1) {
      call.number *= bind_window_count(arguments[1], call.kind == kShifted ? kMinKey : 1, scope_);
    }
    ExpressionPtr value = pick(bind_expression(arguments[0], scope_));
    if (arguments.size() < 3) {
      return value;
    }
    const ExpressionPtr found = call.ignores_nulls ? value : pick(make_bigint(1));
    return make_case({make_is_null(found), bind_expression(arguments[2], scope_), value});
  }

  WindowBound bind_bound(const sql::FrameBound& bound, sql::FrameUnit unit) const {
    if (!bound.distance) {
      return {bound.edge};
    }
    const bool precedes = bound.edge == sql::FrameEdge::kPreceding;
    if (unit == sql::FrameUnit::kRows) {
      return {.edge = bound.edge,
              .rows = bind_window_count(*bound.distance, 0, scope_) * (precedes ? -1 : 1)};
    }
    if (request_.order_keys.size() != 1) {
      fail_at(bound.distance->position, ErrorCode::kBadRequest,
              "RANGE with a distance needs exactly one ORDER BY key; to count rows, write ROWS");
    }
    const auto& [key, ordering] = request_.order_keys.front();
    return {.edge = bound.edge,
            .key = moved(key, precedes == ordering.descending() ? "+" : "-", *bound.distance)};
  }

  ExpressionPtr moved(const ExpressionPtr& key, std::string_view sign,
                      const sql::Expr& distance) const {
    if (is_interval(distance) && key->type == Type::kTimestamp) {
      const BoundInterval interval = bind_interval(distance, scope_);
      return (sign == "+" ? interval : interval.negated()).added_to(key);
    }
    ExpressionPtr value = make_call(sign, {key, bind_expression(distance, scope_)});
    if (value->type != key->type) {
      fail_at(distance.position, ErrorCode::kTypeMismatch,
              "this is no distance between values of {}", describe_operand(*key));
    }
    return value;
  }

  Scope& scope_;
  const AddWindow& add_;
  WindowRequest request_;
  WindowFrame frame_;
};

}  // namespace

std::vector<SpecialFunction> listed_window_functions() {
  std::vector<SpecialFunction> all;
  for (const WindowFunction& function : kFunctions) {
    all.push_back(function.listed);
  }
  return all;
}

ExpressionPtr bind_window_call(const sql::Expr& call, std::span<const sql::NamedWindow> named,
                               Scope& scope, const AddWindow& add) {
  const auto function = std::ranges::find_if(
      kFunctions, [&](const auto& each) { return each.listed.name == call.name; });
  const std::optional<sql::Window>& window = sql::clauses_of(call).window;
  if (!window) {
    if (function != kFunctions.end() && !is_aggregate_name(call.name)) {
      fail(ErrorCode::kSyntax, "{}() needs a window, such as OVER (PARTITION BY host ORDER BY ts)",
           call.name);
    }
    return nullptr;
  }
  const WindowBinder binder(resolved(*window, named), scope, add);
  if (function != kFunctions.end()) {
    return binder.function(*function, call);
  }
  return is_aggregate_name(call.name) ? binder.aggregate(call) : nullptr;
}

}  // namespace hermod::query
