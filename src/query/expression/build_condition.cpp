#include <algorithm>

#include "base/error.h"
#include "query/expression/build.h"
#include "query/expression/comparison_kernel.h"
#include "query/expression/node.h"
#include "query/expression/row_kernel.h"

namespace hermod::query {
namespace {

using Kind = Expression::Kind;

Vector is_null_kernel(Arguments arguments) {
  const Vector& operand = arguments[0];
  Vector result(Type::kBoolean, operand.size());
  if (operand.nulls() != nullptr) {
    std::copy_n(operand.nulls(), operand.size(), result.mutable_values<std::int64_t>());
  } else {
    std::fill_n(result.mutable_values<std::int64_t>(), operand.size(), 0);
  }
  return result;
}

Vector search_rows(const index::SearchQuery& query, Arguments columns) {
  Vector result(Type::kBoolean, row_count_of(columns));
  std::vector<std::string_view> texts;
  for (std::size_t row = 0; row < result.size(); ++row) {
    texts.clear();
    for (const Vector& column : columns) {
      if (!column.is_null(row_in(column, row))) {
        texts.push_back(column.string_at(row_in(column, row)));
      }
    }
    result.mutable_values<std::int64_t>()[row] = !texts.empty() && query.matches(texts) ? 1 : 0;
    if (texts.empty()) {
      result.mutable_nulls()[row] = 1;
    }
  }
  return result;
}

ExpressionPtr searchable(const ExpressionPtr& operand, std::string_view operation) {
  if (!is_string(operand->type) && !is_null_constant(*operand)) {
    fail(ErrorCode::kTypeMismatch, "{} needs a string, not {}; use = or CAST it to VARCHAR",
         operation, describe_operand(*operand));
  }
  return is_string(operand->type) ? operand : make_cast(operand, Type::kVarchar);
}

/// `deciding` is the value of a part that settles the whole.
ExpressionPtr make_junction(Kind kind, const Value& deciding, std::vector<ExpressionPtr> parts) {
  std::vector<ExpressionPtr> flat;
  for (ExpressionPtr& part : parts) {
    part = make_condition(std::move(part));
    if (part->kind == kind) {
      flat.insert(flat.end(), part->children.begin(), part->children.end());
    } else if (!part->is_constant() || part->value.is_null()) {
      flat.push_back(part);
    }
  }
  const auto decides = [&deciding](const ExpressionPtr& part) {
    return part->is_constant() && part->value == deciding;
  };
  if (std::any_of(parts.begin(), parts.end(), decides)) {
    return make_constant(deciding);
  }
  if (flat.empty()) {
    return make_constant(Value::boolean(deciding.slot() == 0));
  }
  const auto is_null = [](const ExpressionPtr& part) { return is_null_constant(*part); };
  if (flat.size() == 1 || std::all_of(flat.begin(), flat.end(), is_null)) {
    return flat[0];
  }
  return finish_node({.kind = kind, .type = Type::kBoolean, .children = std::move(flat)});
}

}  // namespace

ExpressionPtr make_is_null(ExpressionPtr operand) {
  return finish_node({.kind = Kind::kIsNull,
                      .type = Type::kBoolean,
                      .children = {std::move(operand)},
                      .kernel = is_null_kernel});
}

ExpressionPtr make_like(ExpressionPtr operand, LikePattern pattern) {
  operand = searchable(operand, "LIKE");
  if (pattern.shape() == LikePattern::Shape::kWhole) {
    const std::string& piece = pattern.pieces()[0];
    // Only a column: in `x::TEXT`, as elsewhere in SQL, TEXT is just a string.
    if (operand->type == Type::kText && operand->is_input() && !piece.empty()) {
      return make_match({operand}, pattern.escape() ? piece : pattern.text());
    }
    if (!pattern.ignores_case()) {
      return make_comparison(Comparison::kEqual, operand, make_constant(Value::string(piece)));
    }
  }
  const auto shared = std::make_shared<const LikePattern>(std::move(pattern));
  const auto fits = [shared](std::string_view text) { return shared->matches(text); };
  return finish_node({.kind = Kind::kLike,
                      .type = Type::kBoolean,
                      .children = {std::move(operand)},
                      .pattern = shared,
                      .kernel = RowKernel(fits).kernel});
}

ExpressionPtr make_match(std::vector<ExpressionPtr> texts, std::string query) {
  for (ExpressionPtr& text : texts) {
    text = searchable(text, "match()");
  }
  const auto search = std::make_shared<const index::SearchQuery>(index::SearchQuery::parse(query));
  return finish_node(
      {.kind = Kind::kMatch,
       .type = Type::kBoolean,
       .children = std::move(texts),
       .name = std::move(query),
       .search = search,
       .kernel = [search](Arguments columns) { return search_rows(*search, columns); }});
}

ExpressionPtr make_condition(ExpressionPtr expression) {
  if (expression->type == Type::kTimestamp ||
      (is_string(expression->type) && !expression->is_constant())) {
    fail(ErrorCode::kTypeMismatch, "{} is not a condition; compare it with something",
         describe_operand(*expression));
  }
  return make_cast(std::move(expression), Type::kBoolean);
}

ExpressionPtr make_not(ExpressionPtr condition) {
  condition = make_condition(std::move(condition));
  std::vector<ExpressionPtr> children = condition->children;
  switch (condition->kind) {
    case Kind::kNot:
      return children[0];
    case Kind::kCompare:
      return make_comparison(opposite(condition->comparison), children[0], children[1]);
    case Kind::kAnd:
    case Kind::kOr:
      std::transform(children.begin(), children.end(), children.begin(), make_not);
      return (condition->kind == Kind::kAnd ? make_or : make_and)(std::move(children));
    default:
      return finish_node(
          {.kind = Kind::kNot,
           .type = Type::kBoolean,
           .children = {std::move(condition)},
           .kernel = RowKernel([](std::int64_t truth) { return truth == 0; }).kernel});
  }
}

ExpressionPtr make_and(std::vector<ExpressionPtr> parts) {
  return make_junction(Kind::kAnd, Value::boolean(false), std::move(parts));
}

ExpressionPtr make_or(std::vector<ExpressionPtr> parts) {
  return make_junction(Kind::kOr, Value::boolean(true), std::move(parts));
}

}  // namespace hermod::query
