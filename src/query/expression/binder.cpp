#include "query/expression/binder.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/suggestion.h"
#include "base/time_unit.h"
#include "query/expression/build.h"
#include "query/expression/evaluator.h"
#include "query/expression/interval_binder.h"
#include "query/expression/node.h"
#include "query/function/function.h"
#include "sql/printer.h"

namespace hermod::query {
namespace {

using sql::Expr;
using sql::ExprKind;

/// Gives a position to an error that has none.
template <typename Work>
auto blaming(const Expr& node, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.code(), error.what(), error.position().value_or(node.position));
  }
}

bool is_interval_text(const Expr& node) {
  return node.kind == ExprKind::kLiteral && Interval::parse(node.value.as_string()).has_value();
}

ExpressionPtr make_is_distinct(ExpressionPtr left, ExpressionPtr right) {
  if (left->is_constant()) {
    std::swap(left, right);
  }
  const ExpressionPtr differs = make_comparison(Comparison::kNotEqual, left, right);
  if (right->is_constant() && !right->value.is_null()) {
    return make_or({make_is_null(left), differs});
  }
  return make_coalesce(
      {differs, make_comparison(Comparison::kNotEqual, make_is_null(left), make_is_null(right))});
}

/// As words in a dictionary compare: by the first values that differ.
ExpressionPtr compare_rows(Comparison kind, std::span<const ExpressionPtr> left,
                           std::span<const ExpressionPtr> right) {
  using enum Comparison;
  if (left.size() != right.size()) {
    fail(ErrorCode::kTypeMismatch, "cannot compare a row of {} values with one of {}", left.size(),
         right.size());
  }
  const Comparison strictly = kind == kLess || kind == kLessOrEqual ? kLess : kGreater;
  ExpressionPtr rest = make_comparison(kind, left.back(), right.back());
  for (std::size_t index = left.size() - 1; index-- > 0;) {
    const auto compare = [&](Comparison how) {
      return make_comparison(how, left[index], right[index]);
    };
    if (kind == kEqual || kind == kNotEqual) {
      rest = (kind == kEqual ? make_and : make_or)({compare(kind), rest});
    } else {
      rest = make_or({compare(strictly), make_and({compare(kEqual), rest})});
    }
  }
  return rest;
}

[[noreturn]] void fail_misplaced_row() {
  fail(ErrorCode::kTypeMismatch,
       "a row such as (a, b) can only be compared, or counted with DISTINCT; leave out the "
       "parentheses");
}

/// Binds one node. Its operands go through bind_expression().
class NodeBinder {
 public:
  NodeBinder(const Expr& node, Scope& scope) : node_(node), scope_(scope) {}

  ExpressionPtr bind() {
    if (is_interval(node_)) {
      return bind_interval(node_, scope_).seconds();
    }
    // clang-format off
    switch (node_.kind) {
      case ExprKind::kLiteral: return make_constant(node_.value);
      case ExprKind::kColumn: return scope_.column(node_);
      case ExprKind::kNot: return negation();
      case ExprKind::kIsNull: return is_null();
      case ExprKind::kAnd: return apply(make_and);
      case ExprKind::kOr: return apply(make_or);
      case ExprKind::kConcat: return operation("||");
      case ExprKind::kNegate: return operation("-");
      case ExprKind::kAdd: return sum();
      case ExprKind::kSubtract: return difference();
      case ExprKind::kMultiply: return operation("*");
      case ExprKind::kDivide: return operation("/");
      case ExprKind::kIntegerDivide: return operation("//");
      case ExprKind::kModulo: return operation("%");
      case ExprKind::kPower: return operation("pow");
      case ExprKind::kEqual: return comparison(Comparison::kEqual);
      case ExprKind::kNotEqual: return comparison(Comparison::kNotEqual);
      case ExprKind::kLess: return comparison(Comparison::kLess);
      case ExprKind::kLessOrEqual: return comparison(Comparison::kLessOrEqual);
      case ExprKind::kGreater: return comparison(Comparison::kGreater);
      case ExprKind::kGreaterOrEqual: return comparison(Comparison::kGreaterOrEqual);
      case ExprKind::kIsDistinctFrom: return is_distinct();
      case ExprKind::kLike: return operation("like");
      case ExprKind::kILike: return operation("ilike");
      case ExprKind::kBetween: return between();
      case ExprKind::kInList: return in_list();
      case ExprKind::kRow: fail_misplaced_row();
      case ExprKind::kInQuery: case ExprKind::kScalarQuery: case ExprKind::kExists:
        return scope_.subquery(node_);
      case ExprKind::kCase: return apply(make_case);
      case ExprKind::kSimpleCase: return simple_case();
      case ExprKind::kCast: case ExprKind::kTryCast: return cast();
      case ExprKind::kCall: return call();
      case ExprKind::kInterval: case ExprKind::kStar: break;
    }
    // clang-format on
    fail(ErrorCode::kSyntax, "* can stand only in a select list or in count(*); name a column");
  }

 private:
  ExpressionPtr operand(std::size_t index) {
    return bind_expression(node_.operands[index], scope_);
  }

  std::vector<ExpressionPtr> operands_from(std::size_t first) {
    std::vector<ExpressionPtr> bound;
    bound.reserve(node_.operands.size());
    for (std::size_t index = first; index < node_.operands.size(); ++index) {
      bound.push_back(operand(index));
    }
    return bound;
  }

  ExpressionPtr apply(ExpressionPtr (*make)(std::vector<ExpressionPtr>)) {
    return make(operands_from(0));
  }
  ExpressionPtr operation(std::string_view name) { return make_call(name, operands_from(0)); }
  ExpressionPtr negation() { return make_not(operand(0)); }
  ExpressionPtr is_null() { return make_is_null(operand(0)); }

  ExpressionPtr comparison(Comparison kind) {
    const std::vector<ExpressionPtr> left = bind_row(node_.operands[0], scope_);
    return compare_rows(kind, left, bind_row(node_.operands[1], scope_));
  }

  ExpressionPtr is_distinct() {
    const std::vector<ExpressionPtr> sides = operands_from(0);
    return make_is_distinct(sides[0], sides[1]);
  }

  bool has_interval_at(std::size_t index) const {
    return is_interval(node_.operands[index]) || is_interval_text(node_.operands[index]);
  }

  ExpressionPtr sum() {
    for (const std::size_t side : {1, 0}) {
      if (has_interval_at(side)) {
        return bind_interval(node_.operands[side], scope_).added_to(operand(1 - side));
      }
    }
    return operation("+");
  }

  ExpressionPtr difference() {
    if (has_interval_at(1)) {
      return bind_interval(node_.operands[1], scope_).negated().added_to(operand(0));
    }
    return operation("-");
  }

  ExpressionPtr between() {
    const std::vector<ExpressionPtr> parts = operands_from(0);
    return make_and({make_comparison(Comparison::kGreaterOrEqual, parts[0], parts[1]),
                     make_comparison(Comparison::kLessOrEqual, parts[0], parts[2])});
  }

  ExpressionPtr in_list() {
    const std::vector<ExpressionPtr> sought = bind_row(node_.operands[0], scope_);
    if (sought.size() == 1) {
      return make_in(sought[0], operands_from(1));
    }
    std::vector<ExpressionPtr> choices;
    for (const Expr& item : std::span(node_.operands).subspan(1)) {
      choices.push_back(compare_rows(Comparison::kEqual, sought, bind_row(item, scope_)));
    }
    return make_or(std::move(choices));
  }

  ExpressionPtr simple_case() {
    const ExpressionPtr subject = operand(0);
    std::vector<ExpressionPtr> children = operands_from(1);
    for (std::size_t index = 0; index + 1 < children.size(); index += 2) {
      children[index] = make_comparison(Comparison::kEqual, subject, children[index]);
    }
    return make_case(std::move(children));
  }

  ExpressionPtr cast() {
    ExpressionPtr value = operand(0);
    const Expr& written = node_.operands[0];
    if (written.kind == ExprKind::kLiteral && written.value.type() == Type::kDouble &&
        node_.type == Type::kBigint) {
      // As in DuckDB, a written half rounds away from zero and a computed one to even.
      value = make_call("round", {value});
    }
    value = (node_.kind == ExprKind::kCast ? make_cast : make_try_cast)(value, node_.type);
    return node_.name == "DATE" ? make_call("date", {value}) : refined(value, Refinement::kNone);
  }

  ExpressionPtr call() {
    const Function* function = find_function(node_.name);
    if (function == nullptr) {
      fail_unknown_function();
    }
    if (node_.distinct || node_.clauses) {
      fail(ErrorCode::kSyntax,
           "DISTINCT, FILTER, ORDER BY and OVER are for aggregates, and {}() is not one",
           node_.name);
    }
    if (node_.operands.size() == 2 && has_interval_at(1)) {
      if (function->name() == "date_add" || function->name() == "date_sub") {
        return function->name() == "date_add" ? sum() : difference();
      }
    }
    std::vector<ExpressionPtr> arguments;
    for (const Expr& argument : node_.operands) {
      const bool is_width =
          function->name() == "time_bucket" && arguments.empty() && is_interval(argument);
      arguments.push_back(is_width ? bind_interval(argument, scope_).text()
                                   : bind_expression(argument, scope_));
    }
    return bind_call(*function, std::move(arguments), &scope_);
  }

  [[noreturn]] void fail_misplaced_call() const {
    const bool makes_rows = node_.name == "range" || node_.name == "generate_series";
    const std::string_view place =
        sql::clauses_of(node_).window
            ? "the select list or QUALIFY, outside other windows and aggregates"
            : "the select list, HAVING or ORDER BY, outside other aggregates";
    fail(ErrorCode::kBadRequest, "{}() cannot be used here; it belongs in {}", node_.name,
         makes_rows ? "FROM" : place);
  }

  [[noreturn]] void fail_unknown_function() const {
    std::vector<std::string> known = scope_.special_function_names();
    if (std::find(known.begin(), known.end(), node_.name) != known.end()) {
      fail_misplaced_call();
    }
    const std::vector<std::string> scalars = function_names();
    known.insert(known.end(), scalars.begin(), scalars.end());
    fail(ErrorCode::kUnknownFunction, "unknown function \"{}\"{}", node_.name,
         suggestion_for(node_.name, known));
  }

  const Expr& node_;
  Scope& scope_;
};

}  // namespace

ExpressionPtr Scope::substitute(const Expr& /*node*/) {
  return nullptr;
}

ExpressionPtr Scope::column(const Expr& reference) {
  fail(ErrorCode::kUnknownColumn,
       "unknown column \"{}\": only constants can stand here, and strings take single quotes",
       sql::dotted(reference.path));
}

std::vector<ExpressionPtr> Scope::string_columns() {
  fail(ErrorCode::kBadRequest, "there is no table to search here; name a column in match()");
}

ExpressionPtr Scope::subquery(const Expr& /*node*/) {
  fail(ErrorCode::kBadRequest, "a subquery cannot be used here; run it first and use its result");
}

std::vector<std::string> Scope::special_function_names() const {
  return {};
}

ExpressionPtr bind_expression(const Expr& expression, Scope& scope) {
  // The parser bounds each tree, but subqueries, views and aliases put one tree on top of another.
  constexpr std::size_t kMaxDepth = 2000;
  thread_local std::size_t depth = 0;
  const absl::Cleanup leave = [] { --depth; };
  if (++depth > kMaxDepth) {
    fail(ErrorCode::kLimitExceeded,
         "expressions are nested more than {} deep, counting those of subqueries and aliases",
         kMaxDepth);
  }
  return blaming(expression, [&] {
    ExpressionPtr substitute = scope.substitute(expression);
    return substitute ? substitute : NodeBinder(expression, scope).bind();
  });
}

ExpressionPtr bind_condition(const Expr& expression, Scope& scope) {
  return blaming(expression, [&] { return make_condition(bind_expression(expression, scope)); });
}

std::vector<ExpressionPtr> bind_row(const Expr& expression, Scope& scope) {
  if (expression.kind != ExprKind::kRow) {
    return {bind_expression(expression, scope)};
  }
  std::vector<ExpressionPtr> values;
  for (const Expr& value : expression.operands) {
    values.push_back(bind_expression(value, scope));
  }
  return values;
}

sort::Ordering ordering_of(const sql::OrderItem& item) {
  return {item.descending ? sort::Direction::kDescending : sort::Direction::kAscending,
          item.nulls == sql::NullOrder::kFirst ? sort::Nulls::kFirst : sort::Nulls::kLast};
}

Value bind_constant(const Expr& expression, Timestamp now) {
  if (expression.kind == ExprKind::kLiteral) {
    return expression.value;
  }
  Scope scope(now);
  return blaming(expression, [&] { return evaluate_constant(bind_expression(expression, scope)); });
}

}  // namespace hermod::query
