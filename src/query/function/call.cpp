#include "query/function/call.h"

#include "base/conversion.h"
#include "base/decimal.h"
#include "base/error.h"
#include "query/expression/build.h"
#include "query/expression/cast.h"
#include "query/expression/evaluator.h"
#include "query/expression/node.h"

namespace hermod::query {
namespace {

bool spells(const Value& literal, Type type) {
  if (literal.is_null()) {
    return true;
  }
  if (is_string(literal.type())) {
    return !is_numeric(type) || Decimal::parse(literal.as_string());
  }
  return literal.type() == Type::kDouble && type == Type::kBigint &&
         exact_bigint(literal.as_double());
}

bool is_whole(const Expression& argument) {
  if (argument.is_constant() && is_string(argument.type)) {
    return argument.value.is_null() || parse_bigint(argument.value.as_string());
  }
  return argument.type == Type::kBigint;
}

}  // namespace

Scope& Call::scope() const {
  HERMOD_CHECK(scope_ != nullptr);
  return *scope_;
}

Call& Call::convert(std::size_t index, Type type) {
  ExpressionPtr& argument = arguments_[index];
  const Type from = argument->type;
  if (from == type || (is_string(from) && is_string(type))) {
    return *this;
  }
  if (argument->is_constant() && spells(argument->value, type)) {
    argument = make_constant(cast_value(argument->value, type));
  } else if ((from == Type::kBigint && type == Type::kDouble) ||
             (is_string(from) && type == Type::kTimestamp)) {
    argument = make_cast(argument, type);
  } else {
    reject(index, type == Type::kDouble ? "a number" : fmt::format("a {}", name_of(type)));
  }
  return *this;
}

Type Call::convert_to_numbers() {
  const bool whole = std::all_of(arguments_.begin(), arguments_.end(),
                                 [](const ExpressionPtr& argument) { return is_whole(*argument); });
  const Type type = whole ? Type::kBigint : Type::kDouble;
  for (std::size_t index = 0; index < size(); ++index) {
    convert(index, type);
  }
  return type;
}

Call& Call::default_to(std::size_t index, Value value) {
  if (size() == index) {
    arguments_.push_back(make_constant(std::move(value)));
  }
  return *this;
}

const Value& Call::constant(std::size_t index, Type type) {
  convert(index, type);
  ExpressionPtr& argument = arguments_[index];
  if (!argument->is_constant() && inputs_of(*argument).empty()) {
    argument = make_constant(evaluate_constant(argument));
  }
  if (if_constant(index) == nullptr || is(index, Refinement::kList)) {
    reject(index, "one constant");
  }
  return argument->value;
}

const Value* Call::if_constant(std::size_t index) const {
  const Expression& argument = *arguments_[index];
  return argument.is_constant() && !argument.value.is_null() ? &argument.value : nullptr;
}

TimeZone Call::zone_at(std::size_t index) {
  return size() > index ? TimeZone::named(constant_string(index)) : TimeZone();
}

Call& Call::rising_in(std::size_t index) {
  rising_argument_ = index;
  return *this;
}

Call& Call::infallible() {
  fallible_ = false;
  return *this;
}

Call& Call::giving(Refinement refinement) {
  refinement_ = refinement;
  return *this;
}

ExpressionPtr Call::computed_by(Type result, Kernel kernel) {
  return finish_node({.kind = Expression::Kind::kCall,
                      .type = result,
                      .refinement = refinement_,
                      .children = arguments_,
                      .name = std::string(name()),
                      .kernel = std::move(kernel),
                      .fallible = fallible_,
                      .rising_child = rising_argument_});
}

ExpressionPtr Call::with_row_kernel(RowKernel kernel) {
  for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
    convert(index, kernel.parameters[index]);
  }
  fallible_ = fallible_ && kernel.fallible;
  return computed_by(kernel.result, std::move(kernel.kernel));
}

void Call::reject(std::size_t index, std::string_view wanted) const {
  const std::string given = describe_operand(*arguments_[index]);
  if (name()[0] < 'a' || name()[0] > 'z') {
    fail(ErrorCode::kTypeMismatch, "{} needs {}, not {}; {}", name(), wanted, given,
         type_of(index) == Type::kTimestamp ? "move a time with INTERVAL, as in ts + INTERVAL 1 DAY"
                                            : "convert it with CAST");
  }
  fail(ErrorCode::kTypeMismatch, "argument {} of {}({}) must be {}, not {}; for example: {}",
       index + 1, name(), function_.parameters, wanted, given, function_.example);
}

}  // namespace hermod::query
