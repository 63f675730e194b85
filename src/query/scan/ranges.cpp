#include "query/scan/ranges.h"

#include <algorithm>
#include <utility>

#include "query/expression/comparison_kernel.h"

namespace hermod::query {

std::optional<std::size_t> bare_column(const Expression& expression) {
  if (expression.is_input()) {
    return expression.input;
  }
  if (expression.kind == Expression::Kind::kCast && is_string(expression.type) &&
      is_string(expression.child(0).type)) {
    return bare_column(expression.child(0));
  }
  return std::nullopt;
}

std::optional<ColumnComparison> ColumnComparison::of(const Expression& expression) {
  if (expression.kind != Expression::Kind::kCompare || !expression.child(1).is_constant()) {
    return std::nullopt;
  }
  const auto column = bare_column(expression.child(0));
  if (!column) {
    return std::nullopt;
  }
  return ColumnComparison{*column, expression.comparison, &expression.child(1).value};
}

ColumnComparison ColumnComparison::negated() const {
  return {column, opposite(comparison), constant};
}

KeyRange ColumnComparison::keys() const {
  const OrderedKey key = key_of_slot(constant->type(), constant->slot());
  switch (comparison) {
    case Comparison::kEqual:
    case Comparison::kNotEqual:
      return {key, key};
    case Comparison::kLess:
      return key == kMinKey ? KeyRange{} : KeyRange{kMinKey, key - 1};
    case Comparison::kLessOrEqual:
      return {kMinKey, key};
    case Comparison::kGreater:
      return key == kMaxKey ? KeyRange{} : KeyRange{key + 1, kMaxKey};
    case Comparison::kGreaterOrEqual:
      return {key, kMaxKey};
  }
  return {};
}

index::StringRange ColumnComparison::strings() const {
  const std::string& text = constant->as_string();
  switch (comparison) {
    case Comparison::kEqual:
    case Comparison::kNotEqual:
      return {text, text + '\0'};
    case Comparison::kLess:
      return {"", text};
    case Comparison::kLessOrEqual:
      return {"", text + '\0'};
    case Comparison::kGreater:
      return {text + '\0', std::nullopt};
    case Comparison::kGreaterOrEqual:
      return {text, std::nullopt};
  }
  return {};
}

KeyRange intersection(KeyRange left, KeyRange right) {
  return {std::max(left.min, right.min), std::min(left.max, right.max)};
}

index::StringRange intersection(index::StringRange left, index::StringRange right) {
  if (right.lower > left.lower) {
    left.lower = std::move(right.lower);
  }
  if (right.upper && (!left.upper || *right.upper < *left.upper)) {
    left.upper = std::move(right.upper);
  }
  return left;
}

index::StringRange strings_starting_with(const std::string& prefix) {
  std::string upper = prefix.substr(0, prefix.find_last_not_of('\xff') + 1);
  if (upper.empty()) {
    return {prefix, std::nullopt};
  }
  upper.back() = static_cast<char>(static_cast<unsigned char>(upper.back()) + 1);
  return {prefix, std::move(upper)};
}

}  // namespace hermod::query
