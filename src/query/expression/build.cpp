#include "query/expression/build.h"

#include "base/error.h"
#include "query/expression/cast.h"
#include "query/expression/kernel.h"
#include "query/expression/node.h"

namespace hermod::query {
namespace {

using Kind = Expression::Kind;

bool cast_can_fail(Type from, Type to) {
  if (is_string(to)) {
    return false;
  }
  return is_string(from) || to == Type::kTimestamp ||
         (from == Type::kDouble && to == Type::kBigint);
}

ExpressionPtr cast_node(Kind kind, ExpressionPtr operand, Type type) {
  const Type from = operand->type;
  if (from == type) {
    return operand;
  }
  if (is_null_constant(*operand)) {
    return make_constant(Value::null(type));
  }
  if (!can_cast(from, type)) {
    fail(ErrorCode::kTypeMismatch, "cannot convert {} to {}{}", describe_operand(*operand),
         name_of(type), from == Type::kTimestamp ? "; epoch_ms() gives a time as a number" : "");
  }
  if (operand->refinement == Refinement::kDate && is_string(type)) {
    return make_cast(make_call("strftime", {operand, make_string("%Y-%m-%d")}), type);
  }
  const auto convert = kind == Kind::kCast ? cast_vector : try_cast_vector;
  return finish_node({
      .kind = kind,
      .type = type,
      .children = {std::move(operand)},
      .kernel = [convert, type](Arguments arguments) { return convert(arguments[0], type); },
      .fallible = kind == Kind::kCast && cast_can_fail(from, type),
      .rising_child = from == Type::kBigint && type == Type::kDouble ? std::optional<std::size_t>(0)
                                                                     : std::nullopt,
  });
}

/// How firmly an expression holds to its type among others. A number that is written out is
/// firmer than a string that is, and less firm than a column of strings.
enum class Firmness : std::uint8_t { kStringLiteral, kLiteral, kComputed };

Firmness firmness_of(const Expression& expression) {
  if (!expression.is_constant()) {
    return Firmness::kComputed;
  }
  return is_string(expression.type) ? Firmness::kStringLiteral : Firmness::kLiteral;
}

}  // namespace

ExpressionPtr make_input(std::size_t input, Type type, std::string name) {
  return std::make_shared<const Expression>(
      Expression{.kind = Kind::kInput, .type = type, .input = input, .name = std::move(name)});
}

ExpressionPtr make_constant(Value value) {
  const Type type = value.type();
  return std::make_shared<const Expression>(
      Expression{.kind = Kind::kConstant, .type = type, .value = std::move(value)});
}

ExpressionPtr make_input_for(std::size_t input, const Expression& source, std::string name) {
  return refined(make_input(input, source.type, std::move(name)), source.refinement);
}

ExpressionPtr make_string(std::string_view text) {
  return make_constant(Value::string(std::string(text)));
}

ExpressionPtr make_bigint(std::int64_t value) {
  return make_constant(Value::bigint(value));
}

ExpressionPtr refined(ExpressionPtr expression, Refinement refinement) {
  if (expression->refinement == refinement) {
    return expression;
  }
  auto copy = std::make_shared<Expression>(*expression);
  copy->refinement = refinement;
  return copy;
}

Refinement common_refinement(std::span<const ExpressionPtr> expressions) {
  std::optional<Refinement> common;
  for (const ExpressionPtr& expression : expressions) {
    if (!is_null_constant(*expression)) {
      const bool agrees = !common || common == expression->refinement;
      common = agrees ? expression->refinement : Refinement::kNone;
    }
  }
  return common.value_or(Refinement::kNone);
}

ExpressionPtr make_case(std::vector<ExpressionPtr> children) {
  std::vector<ExpressionPtr> results;
  for (std::size_t index = 1; index < children.size(); index += 2) {
    results.push_back(children[index]);
  }
  results.push_back(children.back());
  const Refinement refinement = common_refinement(results);
  const Type type = unify_types(results);

  std::vector<ExpressionPtr> kept;
  std::size_t branch = 0;
  for (; branch + 1 < results.size(); ++branch) {
    const ExpressionPtr condition = make_condition(children[branch * 2]);
    if (!condition->is_constant()) {
      kept.insert(kept.end(), {condition, results[branch]});
    } else if (condition->value == Value::boolean(true)) {
      break;
    }
  }
  kept.push_back(results[branch]);
  if (kept.size() == 1) {
    return kept[0];
  }
  return finish_node(
      {.kind = Kind::kCase, .type = type, .refinement = refinement, .children = std::move(kept)});
}

ExpressionPtr make_coalesce(std::vector<ExpressionPtr> choices) {
  const Refinement refinement = common_refinement(choices);
  const Type type = unify_types(choices);
  std::vector<ExpressionPtr> kept;
  for (const ExpressionPtr& choice : choices) {
    if (!is_null_constant(*choice) && (kept.empty() || !kept.back()->is_constant())) {
      kept.push_back(choice);
    }
  }
  if (kept.size() <= 1) {
    return kept.empty() ? make_constant(Value::null(type)) : kept[0];
  }
  return finish_node({.kind = Kind::kCoalesce,
                      .type = type,
                      .refinement = refinement,
                      .children = std::move(kept)});
}

ExpressionPtr make_cast(ExpressionPtr operand, Type type) {
  return cast_node(Kind::kCast, std::move(operand), type);
}

ExpressionPtr make_try_cast(ExpressionPtr operand, Type type) {
  return cast_node(Kind::kTryCast, std::move(operand), type);
}

std::optional<Type> common_type(Type left, Type right) {
  if (left == right) {
    return left;
  }
  if (is_string(left) && is_string(right)) {
    return Type::kText;
  }
  const auto counts = [](Type type) { return is_numeric(type) || type == Type::kBoolean; };
  if (counts(left) && counts(right)) {
    return left == Type::kDouble || right == Type::kDouble ? Type::kDouble : Type::kBigint;
  }
  return std::nullopt;
}

Type unify_types(std::span<ExpressionPtr> expressions) {
  const Expression* firmest = expressions[0].get();
  for (const ExpressionPtr& expression : expressions) {
    firmest = firmness_of(*expression) > firmness_of(*firmest) ? expression.get() : firmest;
  }
  Type type = firmest->type;
  for (const ExpressionPtr& expression : expressions) {
    const std::optional<Type> common = common_type(type, expression->type);
    const bool adapts =
        is_null_constant(*expression) ||
        (expression->is_constant() && is_string(type) != is_string(expression->type));
    if (!common && !adapts) {
      fail(ErrorCode::kTypeMismatch, "cannot mix {} with {}; CAST one of them",
           describe_operand(*firmest), describe_operand(*expression));
    }
    type = common.value_or(type);
  }
  for (ExpressionPtr& expression : expressions) {
    if (expression->type != type) {
      expression = expression->is_constant() ? make_constant(cast_value(expression->value, type))
                                             : make_cast(expression, type);
    }
  }
  return type;
}

}  // namespace hermod::query
