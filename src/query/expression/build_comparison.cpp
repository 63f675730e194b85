#include <cmath>
#include <compare>
#include <functional>

#include "base/conversion.h"
#include "base/decimal.h"
#include "base/error.h"
#include "base/time_parser.h"
#include "base/time_unit.h"
#include "query/expression/build.h"
#include "query/expression/cast.h"
#include "query/expression/comparison_kernel.h"
#include "query/expression/evaluator.h"
#include "query/expression/interval_binder.h"
#include "query/expression/node.h"
#include "query/expression/row_kernel.h"
#include "sort/bisect.h"

namespace hermod::query {
namespace {

using Kind = Expression::Kind;
using Order = std::strong_ordering;

/// A constant among the values of another type: at `value`, or between it and its neighbour.
struct Placement {
  Value value;
  /// Of the constant against `value`.
  Order order = Order::equal;
};

Placement place_among_integers(const Value& number) {
  if (number.type() != Type::kDouble) {
    return {Value::bigint(number.slot())};
  }
  const double real = number.as_double();
  const std::int64_t below = exact_bigint(std::floor(real)).value_or(real < 0 ? kMinKey : kMaxKey);
  return {Value::bigint(below), 0 <=> compare_exactly(below, real)};
}

Placement place_number(const Value& number, Type type) {
  if (type == Type::kBigint) {
    return place_among_integers(number);
  }
  if (type == Type::kBoolean) {
    const Placement integer = place_among_integers(number);
    const std::int64_t slot = integer.value.slot();
    return {Value::boolean(slot > 0), slot == 0 || slot == 1 ? integer.order : slot <=> 0};
  }
  if (number.type() == Type::kDouble) {
    return {number};
  }
  const auto nearest = static_cast<double>(number.slot());
  return {Value::real(nearest), compare_exactly(number.slot(), nearest)};
}

Placement place_time(const Value& constant) {
  const std::string text = to_text(constant);
  const ParsedTime parsed = TimeParser().parse(text);
  if (parsed.status == TimeStatus::kOutOfRange) {
    return {Value::timestamp(parsed.time), parsed.time <=> 0};
  }
  if (!parsed.ok()) {
    fail(ErrorCode::kInvalidValue, "{}", describe_time_failure(text, parsed.status));
  }
  return {Value::timestamp(parsed.time)};
}

Value number_in_text(const Value& text, const Expression& other) {
  const Vector texts = Vector::repeated(text, 1);
  const std::optional<Decimal> decimal = Decimal::parse(text.as_string());
  if (decimal && decimal->is_whole() && decimal->truncated(0)) {
    return Value::bigint(*decimal->truncated(0));
  }
  Value number =
      try_cast_vector(texts, other.type == Type::kBoolean ? other.type : Type::kDouble).value_at(0);
  if (number.is_null()) {
    fail(ErrorCode::kTypeMismatch, "cannot compare {} with {}, which is not a {}",
         describe_operand(other), quoted_excerpt(text.as_string()),
         other.type == Type::kBoolean ? "boolean" : "number");
  }
  return number;
}

[[noreturn]] void fail_to_compare(const Expression& left, const Expression& right) {
  fail(ErrorCode::kTypeMismatch, "cannot compare {} with {}; convert one with CAST or epoch_ms()",
       describe_operand(left), describe_operand(right));
}

/// The constant is not NULL.
Placement place(const Value& constant, const Expression& other) {
  if (constant.type() == other.type) {
    return {constant};
  }
  if (is_string(other.type)) {
    return {Value::string(to_text(constant), other.type)};
  }
  if (other.refinement == Refinement::kInterval && Interval::parse(constant.as_string())) {
    return {evaluate_constant(parsed_interval(constant.as_string()).seconds())};
  }
  if (other.type == Type::kTimestamp && constant.type() != Type::kBoolean) {
    return place_time(constant);
  }
  if (other.type == Type::kTimestamp || constant.type() == Type::kTimestamp) {
    fail_to_compare(other, *make_constant(constant));
  }
  return place_number(is_string(constant.type()) ? number_in_text(constant, other) : constant,
                      other.type);
}

Kernel membership_kernel(Type operand, const std::shared_ptr<const ValueSet>& set) {
  if (is_string(operand)) {
    return RowKernel([set](std::string_view text) { return set->contains(text); }).kernel;
  }
  if (operand == Type::kDouble) {
    return RowKernel([set](double value) { return set->contains(key_of_double(value)); }).kernel;
  }
  return RowKernel([set](std::int64_t key) { return set->contains(key); }).kernel;
}

/// Gathers the values of a ValueSet for one operand.
class SetBuilder {
 public:
  explicit SetBuilder(ExpressionPtr operand) : operand_(std::move(operand)) {}

  void add(const Value& value) {
    if (value.is_null()) {
      has_null_ = true;
      return;
    }
    const Placement placed = place(value, *operand_);
    if (is_string(operand_->type)) {
      strings_.push_back(placed.value.as_string());
    } else if (placed.order == Order::equal) {
      keys_.push_back(key_of_slot(operand_->type, placed.value.slot()));
    }
  }

  ExpressionPtr finish() {
    ExpressionPtr found =
        make_in_set(operand_, is_string(operand_->type) ? ValueSet(std::move(strings_))
                                                        : ValueSet(std::move(keys_)));
    return has_null_ ? make_or({found, make_constant(Value::null(Type::kBoolean))}) : found;
  }

 private:
  ExpressionPtr operand_;
  std::vector<OrderedKey> keys_;
  std::vector<std::string> strings_;
  bool has_null_ = false;
};

ExpressionPtr comparison_node(Comparison comparison, ExpressionPtr left, ExpressionPtr right) {
  Kernel kernel = comparison_kernel(comparison, left->type, right->type);
  return finish_node({.kind = Kind::kCompare,
                      .type = Type::kBoolean,
                      .children = {std::move(left), std::move(right)},
                      .comparison = comparison,
                      .kernel = std::move(kernel)});
}

/// `child >= t` for the first time t at which a rising function of a time is `comparison` (> or >=)
/// the limit, found by bisection.
ExpressionPtr from_first_time(const Expression& function, Comparison comparison, OrderedKey limit) {
  const auto reaches = [&](Timestamp time) {
    const OrderedKey key = key_of_slot(function.type, rising_value_at(function, time));
    return comparison == Comparison::kGreater ? key > limit : key >= limit;
  };
  const Timestamp low = sort::first_failing(kEarliestTime, kLatestTime, std::not_fn(reaches));
  return make_comparison(reaches(low) ? Comparison::kGreaterOrEqual : Comparison::kGreater,
                         function.children[*function.rising_child],
                         make_constant(Value::timestamp(low)));
}

/// `date_trunc('day', ts) = x` as a range of `ts`, which partitions and blocks can be pruned by.
ExpressionPtr range_of_times(Comparison comparison, const Expression& function, OrderedKey limit) {
  switch (comparison) {
    case Comparison::kGreater:
    case Comparison::kGreaterOrEqual:
      return from_first_time(function, comparison, limit);
    case Comparison::kEqual:
      return make_and({range_of_times(Comparison::kGreaterOrEqual, function, limit),
                       range_of_times(Comparison::kLessOrEqual, function, limit)});
    default:
      return make_not(range_of_times(opposite(comparison), function, limit));
  }
}

ExpressionPtr compare_with_constant(Comparison comparison, ExpressionPtr left, const Value& right) {
  using enum Comparison;
  Placement placed = place(right, *left);
  if (placed.order != Order::equal) {
    if (comparison == kEqual || comparison == kNotEqual) {
      ExpressionPtr never = SetBuilder(std::move(left)).finish();
      return comparison == kEqual ? never : make_not(never);
    }
    const Comparison below = placed.order == Order::greater ? kLessOrEqual : kLess;
    comparison = comparison == kLess || comparison == kLessOrEqual ? below : opposite(below);
  }
  if (rises_with_slots(*left) && !left->fallible &&
      left->child(*left->rising_child).type == Type::kTimestamp) {
    return range_of_times(comparison, *left, key_of_slot(left->type, placed.value.slot()));
  }
  return comparison_node(comparison, std::move(left), make_constant(std::move(placed.value)));
}

/// Whether a value of type `other` makes this side the one to convert, constant or not.
bool gives_way(const Expression& side, Type other) {
  return (is_string(side.type) && !is_string(other)) ||
         (side.type == Type::kBoolean && is_numeric(other));
}

ExpressionPtr converted_for(ExpressionPtr side, Type other) {
  if (!gives_way(*side, other)) {
    return side;
  }
  const Type type = side->type == Type::kBoolean ? Type::kBigint : other;
  return make_cast(std::move(side), type);
}

}  // namespace

ExpressionPtr make_comparison(Comparison comparison, ExpressionPtr left, ExpressionPtr right) {
  if (is_null_constant(*left) || is_null_constant(*right)) {
    return make_constant(Value::null(Type::kBoolean));
  }
  if (left->is_constant() && (!right->is_constant() || gives_way(*left, right->type) ||
                              (right->type == Type::kTimestamp && left->type != right->type))) {
    std::swap(left, right);
    comparison = mirrored(comparison);
  }
  // A time is never compared as text, since there are many ways to spell it.
  if (!right->is_constant() || right->type == Type::kTimestamp) {
    left = converted_for(std::move(left), right->type);
  }
  if (right->is_constant()) {
    return compare_with_constant(comparison, std::move(left), right->value);
  }
  right = converted_for(std::move(right), left->type);
  if (!common_type(left->type, right->type)) {
    fail_to_compare(*left, *right);
  }
  return comparison_node(comparison, std::move(left), std::move(right));
}

ExpressionPtr make_in(const ExpressionPtr& operand, std::vector<ExpressionPtr> list) {
  SetBuilder constants(operand);
  std::vector<ExpressionPtr> choices;
  for (ExpressionPtr& item : list) {
    const bool needs_cast = is_string(operand->type) && item->type == Type::kTimestamp;
    if (item->is_constant() && !operand->is_constant() && !needs_cast && list.size() > 1) {
      constants.add(item->value);
    } else {
      choices.push_back(make_comparison(Comparison::kEqual, operand, std::move(item)));
    }
  }
  if (choices.size() < list.size()) {
    choices.insert(choices.begin(), constants.finish());
  }
  return make_or(std::move(choices));
}

ExpressionPtr make_in_set(ExpressionPtr operand, ValueSet set) {
  Expression node{.kind = Kind::kIn, .type = Type::kBoolean, .children = {std::move(operand)}};
  node.set = std::make_shared<const ValueSet>(std::move(set));
  node.kernel = membership_kernel(node.child(0).type, node.set);
  return finish_node(std::move(node));
}

ExpressionPtr make_in_values(ExpressionPtr operand, std::span<const Vector> values) {
  const auto has_rows = [](const Vector& piece) { return piece.size() > 0; };
  if (std::none_of(values.begin(), values.end(), has_rows)) {
    return make_constant(Value::boolean(false));
  }
  if (is_null_constant(*operand)) {
    return make_constant(Value::null(Type::kBoolean));
  }
  const bool are_all_null = std::ranges::all_of(values, [](const Vector& piece) {
    return piece.nulls() != nullptr &&
           std::count(piece.nulls(), piece.nulls() + piece.size(), 0) == 0;
  });
  SetBuilder set(are_all_null ? std::move(operand)
                              : converted_for(std::move(operand), values[0].type()));
  for (const Vector& piece : values) {
    for (std::size_t row = 0; row < piece.size(); ++row) {
      set.add(piece.value_at(row));
    }
  }
  return set.finish();
}

}  // namespace hermod::query
