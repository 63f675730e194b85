#include "query/expression/interval_binder.h"

#include "base/conversion.h"
#include "base/error.h"
#include "base/time_unit.h"
#include "query/expression/build.h"
#include "query/expression/node.h"

namespace hermod::query {
namespace {

using sql::ExprKind;

bool is_zero(const ExpressionPtr& part) {
  return part->is_constant() && part->value == Value::bigint(0);
}

BoundInterval constant_interval(const Interval& interval) {
  const std::optional<std::int64_t> length =
      Interval{.days = interval.days, .nanoseconds = interval.nanoseconds}.fixed_length();
  if (!length) {
    fail(ErrorCode::kOverflow,
         "the interval {} is longer than the 292 years that times can differ by",
         interval.to_string());
  }
  return {make_bigint(interval.months), make_bigint(*length)};
}

/// `operation` is `*` or `/`.
BoundInterval scaled(const BoundInterval& interval, std::string_view operation,
                     const ExpressionPtr& factor) {
  const auto scale = [&](const ExpressionPtr& part) {
    return is_zero(part) ? part : make_call(operation, {part, factor});
  };
  const ExpressionPtr months = scale(interval.months);
  if (months->type != Type::kBigint) {
    fail(ErrorCode::kTypeMismatch, "months can only be multiplied by a whole number; use days");
  }
  return {months, make_cast(scale(interval.nanoseconds), Type::kBigint)};
}

BoundInterval bind_amount(const sql::Expr& node, Scope& scope) {
  const ExpressionPtr amount = bind_expression(node.operands[0], scope);
  if (is_null_constant(*amount)) {
    return {make_bigint(0), make_cast(amount, Type::kBigint)};
  }
  if (amount->is_constant() && amount->refinement != Refinement::kInterval) {
    const std::string text = to_text(amount->value);
    return parsed_interval(node.name.empty() ? text : text + " " + node.name);
  }
  if (node.name.empty()) {
    return interval_of_seconds(
        amount->refinement == Refinement::kInterval ? amount : make_call("to_interval", {amount}));
  }
  return scaled(parsed_interval("1 " + node.name), "*", amount);
}

}  // namespace

BoundInterval BoundInterval::negated() const {
  return {make_call("-", {months}), make_call("-", {nanoseconds})};
}

ExpressionPtr BoundInterval::added_to(ExpressionPtr time) const {
  if (!is_string(time->type) && time->type != Type::kTimestamp) {
    fail(ErrorCode::kTypeMismatch, "an interval can only be added to a time, not to {}",
         describe_operand(*time));
  }
  if (!is_zero(months)) {
    time = make_call("add_months", {time, months});
  }
  return is_zero(nanoseconds) && !is_zero(months)
             ? time
             : make_call("add_nanoseconds", {time, nanoseconds});
}

ExpressionPtr BoundInterval::seconds() const {
  const ExpressionPtr of_months = make_call("*", {months, make_bigint(30 * kOneDay / kOneSecond)});
  const ExpressionPtr of_rest = make_call("/", {nanoseconds, make_bigint(kOneSecond)});
  return refined(make_call("+", {of_months, of_rest}), Refinement::kInterval);
}

ExpressionPtr BoundInterval::text() const {
  if (!months->is_constant() || !nanoseconds->is_constant()) {
    fail(ErrorCode::kTypeMismatch, "this interval must be a constant, such as INTERVAL 5 MINUTE");
  }
  const std::int64_t length = nanoseconds->value.slot();
  const Interval interval{months->value.slot(), length / kOneDay, length % kOneDay};
  return make_constant(Value::string(interval.to_string()));
}

BoundInterval parsed_interval(const std::string& text) {
  const std::optional<Interval> interval = Interval::parse(text);
  if (!interval) {
    fail(ErrorCode::kInvalidValue,
         "{} is not an interval; write it as INTERVAL 5 MINUTE or INTERVAL '1 day 2 hours'",
         quoted_excerpt(text));
  }
  return constant_interval(*interval);
}

BoundInterval interval_of_seconds(const ExpressionPtr& seconds) {
  // A double has no room for the nanoseconds of a long interval.
  const ExpressionPtr microseconds = make_cast(
      make_call("*", {seconds, make_bigint(kOneSecond / kOneMicrosecond)}), Type::kBigint);
  return {make_bigint(0), make_call("*", {microseconds, make_bigint(kOneMicrosecond)})};
}

bool is_interval(const sql::Expr& node) {
  switch (node.kind) {
    case ExprKind::kInterval:
      return true;
    case ExprKind::kNegate:
    case ExprKind::kDivide:
      return is_interval(node.operands[0]) &&
             (node.operands.size() == 1 || !is_interval(node.operands[1]));
    case ExprKind::kAdd:
    case ExprKind::kSubtract:
      return is_interval(node.operands[1]) && is_interval(node.operands[0]);
    case ExprKind::kMultiply:
      return is_interval(node.operands[0]) != is_interval(node.operands[1]);
    default:
      return false;
  }
}

BoundInterval bind_interval(const sql::Expr& node, Scope& scope) {
  switch (node.kind) {
    case ExprKind::kLiteral:
      return parsed_interval(node.value.as_string());
    case ExprKind::kInterval:
      return bind_amount(node, scope);
    case ExprKind::kNegate:
      return bind_interval(node.operands[0], scope).negated();
    case ExprKind::kAdd:
    case ExprKind::kSubtract: {
      const BoundInterval left = bind_interval(node.operands[0], scope);
      const BoundInterval right = bind_interval(node.operands[1], scope);
      const std::string_view sign = node.kind == ExprKind::kAdd ? "+" : "-";
      return {make_call(sign, {left.months, right.months}),
              make_call(sign, {left.nanoseconds, right.nanoseconds})};
    }
    default: {
      const std::size_t side = is_interval(node.operands[0]) ? 0 : 1;
      return scaled(bind_interval(node.operands[side], scope),
                    node.kind == ExprKind::kMultiply ? "*" : "/",
                    bind_expression(node.operands[1 - side], scope));
    }
  }
}

}  // namespace hermod::query
