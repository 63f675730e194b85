#include <fmt/format.h>

#include <algorithm>

#include "base/conversion.h"
#include "query/expression/expression.h"

namespace hermod::query {
namespace {

using Kind = Expression::Kind;

std::string quoted_literal(std::string_view text) {
  return to_literal(Value::string(std::string(text)));
}

bool is_operator(const Expression& node) {
  return node.kind == Kind::kCall && (node.name[0] < 'a' || node.name[0] > 'z');
}

/// In parentheses, unless it binds tighter than its parent.
std::string operand_text(const Expression& operand, const Expression& parent) {
  const auto looseness = [](const Expression& node) {
    switch (node.kind) {
      case Kind::kAnd:
      case Kind::kOr:
        return 3;
      case Kind::kCompare:
      case Kind::kIn:
      case Kind::kIsNull:
      case Kind::kLike:
      case Kind::kNot:
        return 2;
      default:
        return is_operator(node) ? 1 : 0;
    }
  };
  const bool bare = looseness(parent) == 0 || looseness(operand) < looseness(parent);
  return bare ? to_string(operand) : "(" + to_string(operand) + ")";
}

std::string joined_children(const Expression& node, std::string_view separator) {
  std::string text;
  for (std::size_t index = 0; index < node.children.size(); ++index) {
    text += index == 0 ? "" : separator;
    text += operand_text(node.child(index), node);
  }
  return text;
}

std::string set_text(const ValueSet& set, Type type) {
  constexpr std::size_t kMostShown = 10;
  std::vector<std::string> items;
  for (std::size_t index = 0; index < std::min(set.size(), kMostShown); ++index) {
    items.push_back(is_string(type)
                        ? quoted_literal(set.strings()[index])
                        : to_literal(Value::of_slot(type, slot_of_key(type, set.keys()[index]))));
  }
  if (set.size() > kMostShown) {
    items.push_back(fmt::format("and {} more", set.size() - kMostShown));
  }
  return fmt::format("({})", fmt::join(items, ", "));
}

std::string pattern_text(const LikePattern& pattern) {
  const std::string escape =
      pattern.escape() ? " ESCAPE " + quoted_literal(std::string(1, *pattern.escape())) : "";
  return (pattern.ignores_case() ? " ILIKE " : " LIKE ") + quoted_literal(pattern.text()) + escape;
}

std::string case_text(const Expression& node) {
  std::string text = "CASE";
  for (std::size_t index = 0; index + 1 < node.children.size(); index += 2) {
    text += fmt::format(" WHEN {} THEN {}", to_string(node.child(index)),
                        to_string(node.child(index + 1)));
  }
  return fmt::format("{} ELSE {} END", text, to_string(*node.children.back()));
}

std::string call_text(const Expression& node) {
  if (!is_operator(node)) {
    return fmt::format("{}({})", node.name, joined_children(node, ", "));
  }
  return (node.children.size() == 1 ? node.name : "") +
         joined_children(node, " " + node.name + " ");
}

}  // namespace

std::string to_string(const Expression& node) {
  static constexpr std::string_view kComparisons[] = {" = ", " <> ", " < ", " <= ", " > ", " >= "};
  switch (node.kind) {
    case Kind::kInput:
      return node.name.empty() ? fmt::format("#{}", node.input) : node.name;
    case Kind::kConstant:
      return to_literal(node.value);
    case Kind::kCompare:
      return joined_children(node, kComparisons[static_cast<std::size_t>(node.comparison)]);
    case Kind::kIn:
      return joined_children(node, "") + " IN " + set_text(*node.set, node.child(0).type);
    case Kind::kIsNull:
      return joined_children(node, "") + " IS NULL";
    case Kind::kLike:
      return joined_children(node, "") + pattern_text(*node.pattern);
    case Kind::kMatch:
      return fmt::format("match({}, {})", joined_children(node, ", "), quoted_literal(node.name));
    case Kind::kNot:
      return "NOT " + joined_children(node, "");
    case Kind::kAnd:
      return joined_children(node, " AND ");
    case Kind::kOr:
      return joined_children(node, " OR ");
    case Kind::kCase:
      return case_text(node);
    case Kind::kCoalesce:
      return fmt::format("coalesce({})", joined_children(node, ", "));
    case Kind::kCast:
    case Kind::kTryCast:
      return fmt::format("{}({} AS {})", node.kind == Kind::kCast ? "CAST" : "TRY_CAST",
                         to_string(node.child(0)), name_of(node.type));
    case Kind::kCall:
      return call_text(node);
  }
  return {};
}

}  // namespace hermod::query
