#include "query/fanout/wire/expressions.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/expression/sort_key.h"

namespace hermod::query {
namespace {

using Kind = Expression::Kind;
using SentNode = proto::PlanExpression::Node;
using Children = std::vector<ExpressionPtr>;

void write_constants(const Expression& node, SentNode& sent) {
  if (node.set != nullptr) {
    sent.mutable_numbers()->Assign(node.set->keys().begin(), node.set->keys().end());
    sent.mutable_strings()->Assign(node.set->strings().begin(), node.set->strings().end());
  } else if (node.pattern != nullptr) {
    sent.add_strings(node.pattern->text());
    sent.set_ignores_case(node.pattern->ignores_case());
    if (const std::optional<char> escape = node.pattern->escape()) {
      sent.add_numbers(*escape);
    }
  } else if (!node.value.is_null() && is_string(node.value.type())) {
    sent.add_strings(node.value.as_string());
  } else if (!node.value.is_null()) {
    sent.add_numbers(node.value.slot());
  }
}

void write_tree(const Expression& node, proto::PlanExpression& tree) {
  for (const ExpressionPtr& child : node.children) {
    write_tree(*child, tree);
  }
  SentNode& sent = *tree.add_nodes();
  sent.set_kind(static_cast<std::uint32_t>(node.kind));
  sent.set_type(static_cast<std::uint32_t>(node.type));
  sent.set_refinement(static_cast<std::uint32_t>(node.refinement));
  sent.set_child_count(node.children.size());
  sent.set_input(node.input);
  sent.set_name(node.name);
  sent.set_comparison(static_cast<std::uint32_t>(node.comparison));
  write_constants(node, sent);
}

Value read_constant(const SentNode& sent, Type type) {
  if (is_string(type)) {
    return sent.strings().empty() ? Value::null(type) : Value::string(sent.strings(0), type);
  }
  return sent.numbers().empty() ? Value::null(type) : Value::of_slot(type, sent.numbers(0));
}

ValueSet read_set(const SentNode& sent, Type operand) {
  if (is_string(operand)) {
    return ValueSet(std::vector<std::string>(sent.strings().begin(), sent.strings().end()));
  }
  return ValueSet(std::vector<OrderedKey>(sent.numbers().begin(), sent.numbers().end()));
}

LikePattern read_pattern(const SentNode& sent) {
  check_sent_plan(sent.strings_size() == 1);
  return {
      sent.strings(0),
      sent.ignores_case() ? LikePattern::Case::kIgnored : LikePattern::Case::kExact,
      sent.numbers().empty() ? std::nullopt : std::optional(static_cast<char>(sent.numbers(0)))};
}

ExpressionPtr read_call(const SentNode& sent, Children arguments) {
  if (sent.name() == kSortKeyName && sent.strings_size() == 1) {
    return make_sort_key(std::move(arguments), orderings_spelt(sent.strings(0)));
  }
  return make_call(sent.name(), std::move(arguments));
}

bool takes_children(Kind kind, std::size_t count) {
  switch (kind) {
    case Kind::kInput:
    case Kind::kConstant:
      return count == 0;
    case Kind::kCompare:
      return count == 2;
    case Kind::kCase:
      return count % 2 == 1;
    case Kind::kMatch:
    case Kind::kAnd:
    case Kind::kOr:
    case Kind::kCoalesce:
    case Kind::kCall:
      return count > 0;
    default:
      return count == 1;
  }
}

ExpressionPtr read_node(const SentNode& sent, Children children, std::span<const Type> inputs) {
  const auto kind = static_cast<Kind>(sent.kind());
  const Type type = type_from_wire(sent.type());
  check_sent_plan(takes_children(kind, children.size()));
  switch (kind) {
    case Kind::kInput:
      check_sent_plan(
          sent.input() < inputs.size() &&
          (inputs[sent.input()] == type || (is_string(inputs[sent.input()]) && is_string(type))));
      return make_input(sent.input(), type, sent.name());
    case Kind::kConstant:
      return make_constant(read_constant(sent, type));
    case Kind::kCompare:
      check_sent_plan(sent.comparison() <= static_cast<std::uint32_t>(Comparison::kGreaterOrEqual));
      return make_comparison(static_cast<Comparison>(sent.comparison()), children[0], children[1]);
    case Kind::kIn:
      return make_in_set(children[0], read_set(sent, children[0]->type));
    case Kind::kIsNull:
      return make_is_null(children[0]);
    case Kind::kLike:
      return make_like(children[0], read_pattern(sent));
    case Kind::kMatch:
      return make_match(std::move(children), sent.name());
    case Kind::kNot:
      return make_not(children[0]);
    case Kind::kAnd:
      return make_and(std::move(children));
    case Kind::kOr:
      return make_or(std::move(children));
    case Kind::kCase:
      return make_case(std::move(children));
    case Kind::kCoalesce:
      return make_coalesce(std::move(children));
    case Kind::kCast:
      return make_cast(children[0], type);
    case Kind::kTryCast:
      return make_try_cast(children[0], type);
    case Kind::kCall:
      return read_call(sent, std::move(children));
  }
  fail(ErrorCode::kDamagedData, "another node has sent an expression of an unknown kind");
}

void collect_input_types(const Expression& node, std::vector<Type>& types) {
  if (node.is_input()) {
    types.resize(std::max(types.size(), node.input + 1), node.type);
    types[node.input] = node.type;
  }
  for (const ExpressionPtr& child : node.children) {
    collect_input_types(*child, types);
  }
}

}  // namespace

void check_sent_plan(bool is_sound) {
  if (!is_sound) {
    fail(ErrorCode::kDamagedData, "another node has sent a plan that makes no sense");
  }
}

Type type_from_wire(std::uint32_t sent) {
  check_sent_plan(sent >= static_cast<std::uint32_t>(Type::kBoolean) &&
                  sent <= static_cast<std::uint32_t>(Type::kText));
  return static_cast<Type>(sent);
}

bool can_travel(const ExpressionPtr& expression) {
  std::vector<Type> inputs;
  collect_input_types(*expression, inputs);
  try {
    return same_expression(*expression, *from_wire(to_wire(*expression), inputs));
  } catch (const Error&) {
    return false;
  }
}

proto::PlanExpression to_wire(const Expression& expression) {
  proto::PlanExpression sent;
  write_tree(expression, sent);
  return sent;
}

ExpressionPtr from_wire(const proto::PlanExpression& sent, std::span<const Type> inputs) {
  Children stack;
  for (const SentNode& node : sent.nodes()) {
    check_sent_plan(node.child_count() <= stack.size());
    Children children(stack.end() - node.child_count(), stack.end());
    stack.resize(stack.size() - children.size());
    stack.push_back(refined(read_node(node, std::move(children), inputs),
                            static_cast<Refinement>(node.refinement())));
  }
  check_sent_plan(stack.size() == 1);
  return stack.front();
}

}  // namespace hermod::query
