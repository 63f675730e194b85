#include "sql/printer.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/conversion.h"
#include "sql/keywords.h"

namespace hermod::sql {
namespace {

template <typename Items, typename Print>
std::string joined(const Items& items, std::string_view separator, Print print) {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += before;
    text += print(item);
    before = separator;
  }
  return text;
}

std::string list_of(std::span<const Expr> items, std::string_view separator = ", ") {
  return joined(items, separator, [](const Expr& item) { return to_sql(item); });
}

std::string names_of(std::span<const Name> names, std::string_view separator) {
  return joined(names, separator, [](const Name& name) { return quote_name(name.text); });
}

std::string column_list_of(std::span<const Name> names) {
  return names.empty() ? "" : fmt::format(" ({})", names_of(names, ", "));
}

std::string_view infix_of(ExprKind kind) {
  switch (kind) {
    case ExprKind::kAnd:
      return " AND ";
    case ExprKind::kOr:
      return " OR ";
    case ExprKind::kConcat:
      return " || ";
    case ExprKind::kAdd:
      return " + ";
    case ExprKind::kSubtract:
      return " - ";
    case ExprKind::kMultiply:
      return " * ";
    case ExprKind::kDivide:
      return " / ";
    case ExprKind::kIntegerDivide:
      return " // ";
    case ExprKind::kModulo:
      return " % ";
    case ExprKind::kPower:
      return " ^ ";
    case ExprKind::kEqual:
      return " = ";
    case ExprKind::kNotEqual:
      return " != ";
    case ExprKind::kLess:
      return " < ";
    case ExprKind::kLessOrEqual:
      return " <= ";
    case ExprKind::kGreater:
      return " > ";
    case ExprKind::kGreaterOrEqual:
      return " >= ";
    default:
      return "";
  }
}

/// The tests that have a negated spelling of their own; empty for any other node. `negation` is
/// "NOT " or nothing.
std::string test_to_sql(const Expr& test, std::string_view negation) {
  const auto operand = [&](std::size_t index) { return to_sql(test.operands[index]); };
  switch (test.kind) {
    case ExprKind::kIsNull:
      return fmt::format("({} IS {}NULL)", operand(0), negation);
    case ExprKind::kIsDistinctFrom:
      return fmt::format("({} IS {}DISTINCT FROM {})", operand(0), negation, operand(1));
    case ExprKind::kLike:
    case ExprKind::kILike:
      return fmt::format("({} {}{} {})", operand(0), negation,
                         test.kind == ExprKind::kLike ? "LIKE" : "ILIKE",
                         list_of(std::span(test.operands).subspan(1), " ESCAPE "));
    case ExprKind::kBetween:
      return fmt::format("({} {}BETWEEN {} AND {})", operand(0), negation, operand(1), operand(2));
    case ExprKind::kInList:
      return fmt::format("({} {}IN ({}))", operand(0), negation,
                         list_of(std::span(test.operands).subspan(1)));
    case ExprKind::kInQuery:
      return fmt::format("({} {}IN ({}))", operand(0), negation, to_sql(*test.query));
    default:
      return "";
  }
}

std::string star_to_sql(const Expr& star) {
  std::string text = star.path.empty() ? "*" : names_of(star.path, ".") + ".*";
  return star.operands.empty() ? text
                               : fmt::format("{} EXCLUDE ({})", text, list_of(star.operands));
}

std::string case_to_sql(const Expr& node) {
  std::span<const Expr> rest = node.operands;
  std::string text = "CASE";
  if (node.kind == ExprKind::kSimpleCase) {
    text += " " + to_sql(rest[0]);
    rest = rest.subspan(1);
  }
  for (; rest.size() > 1; rest = rest.subspan(2)) {
    text += fmt::format(" WHEN {} THEN {}", to_sql(rest[0]), to_sql(rest[1]));
  }
  return fmt::format("{} ELSE {} END", text, to_sql(rest[0]));
}

std::string order_item_to_sql(const OrderItem& item) {
  return fmt::format(
      "{}{}{}", item.expression.kind == ExprKind::kStar ? "ALL" : to_sql(item.expression),
      item.descending ? " DESC" : "", item.nulls == NullOrder::kFirst ? " NULLS FIRST" : "");
}

std::string order_to_sql(std::span<const OrderItem> items) {
  return items.empty() ? "" : " ORDER BY " + joined(items, ", ", order_item_to_sql);
}

std::string frame_bound_to_sql(const FrameBound& bound) {
  if (bound.edge == FrameEdge::kCurrentRow) {
    return "CURRENT ROW";
  }
  return fmt::format("{} {}", bound.distance ? to_sql(*bound.distance) : "UNBOUNDED",
                     bound.edge < FrameEdge::kCurrentRow ? "PRECEDING" : "FOLLOWING");
}

std::string window_to_sql(const Window& window) {
  std::string text = window.base ? " " + quote_name(window.base->text) : "";
  if (!window.partition_by.empty()) {
    text += " PARTITION BY " + list_of(window.partition_by);
  }
  text += order_to_sql(window.order_by);
  if (const std::optional<Frame>& frame = window.frame) {
    text += fmt::format(" {} BETWEEN {} AND {}", frame->unit == FrameUnit::kRows ? "ROWS" : "RANGE",
                        frame_bound_to_sql(frame->start), frame_bound_to_sql(frame->end));
  }
  return fmt::format("({})", text.erase(0, 1));
}

std::string interval_to_sql(const Expr& interval) {
  const std::string amount = to_sql(interval.operands[0]);
  if (interval.name.empty()) {
    const Expr& text = interval.operands[0];
    return text.kind == ExprKind::kLiteral && is_string(text.value.type()) && !text.value.is_null()
               ? "INTERVAL " + amount
               : fmt::format("CAST({} AS INTERVAL)", amount);
  }
  return fmt::format("INTERVAL ({}) {}", amount, absl::AsciiStrToUpper(interval.name));
}

std::string call_to_sql(const Expr& call) {
  if (token_at(call.name, 0).kind == TokenKind::kSymbol) {
    return fmt::format("({})", list_of(call.operands, fmt::format(" {} ", call.name)));
  }
  const CallClauses& clauses = clauses_of(call);
  const bool counts_rows = call.name == "count" && call.operands.empty();
  std::string text =
      fmt::format("{}({}{}{}{})", counts_rows ? "count_star" : call.name,
                  call.distinct ? "DISTINCT " : "", list_of(call.operands),
                  order_to_sql(clauses.order_by), clauses.ignores_nulls ? " IGNORE NULLS" : "");
  if (clauses.filter) {
    text += fmt::format(" FILTER (WHERE {})", to_sql(*clauses.filter));
  }
  return clauses.window ? text + " OVER " + window_to_sql(*clauses.window) : text;
}

std::string alias_to_sql(const std::optional<Name>& alias) {
  return alias ? " AS " + quote_name(alias->text) : "";
}

std::string item_to_sql(const SelectItem& item) {
  const std::string text = to_sql(item.expression) + alias_to_sql(item.alias);
  return item.replacements.empty()
             ? text
             : fmt::format("{} REPLACE ({})", text, joined(item.replacements, ", ", item_to_sql));
}

std::string table_to_sql(const TableRef& table) {
  std::string source =
      table.subquery ? fmt::format("({})", to_sql(*table.subquery)) : quote_name(table.name.text);
  if (table.arguments) {
    source += fmt::format("({})", list_of(*table.arguments));
  }
  return source + alias_to_sql(table.alias) + column_list_of(table.column_aliases);
}

std::string join_to_sql(const Join& join) {
  constexpr std::array kKinds = {"", "LEFT ", "RIGHT ", "FULL "};
  const std::string text = fmt::format("{}JOIN {}", kKinds.at(static_cast<std::size_t>(join.kind)),
                                       table_to_sql(join.table));
  if (join.condition) {
    return fmt::format(" {} ON {}", text, to_sql(*join.condition));
  }
  if (!join.using_columns.empty()) {
    return fmt::format(" {} USING{}", text, column_list_of(join.using_columns));
  }
  return (join.natural ? " NATURAL " : " CROSS ") + text;
}

std::string group_by_to_sql(const Select& select) {
  if (select.grouping_sets.empty()) {
    return select.group_by_all ? "ALL" : list_of(select.group_by);
  }
  const auto key_to_sql = [&](std::size_t key) { return to_sql(select.group_by[key]); };
  const auto set_to_sql = [&](const GroupingSet& set) {
    return fmt::format("({})", joined(set, ", ", key_to_sql));
  };
  return fmt::format("GROUPING SETS ({})", joined(select.grouping_sets, ", ", set_to_sql));
}

std::string named_window_to_sql(const NamedWindow& named) {
  return fmt::format("{} AS {}", quote_name(named.name.text), window_to_sql(named.window));
}

std::string clause_to_sql(std::string_view keyword, const std::optional<Expr>& expression) {
  return expression ? fmt::format(" {} {}", keyword, to_sql(*expression)) : "";
}

std::string select_to_sql(const Select& select) {
  std::string text = select.distinct ? "SELECT DISTINCT " : "SELECT ";
  if (!select.distinct_on.empty()) {
    text += fmt::format("DISTINCT ON ({}) ", list_of(select.distinct_on));
  }
  text += joined(select.items, ", ", item_to_sql);
  if (!select.from.empty()) {
    text += " FROM " + joined(select.from, ", ", table_to_sql);
  }
  text += joined(select.joins, "", join_to_sql);
  text += clause_to_sql("WHERE", select.where);
  if (select.group_by_all || !select.group_by.empty()) {
    text += " GROUP BY " + group_by_to_sql(select);
  }
  text += clause_to_sql("HAVING", select.having);
  if (!select.windows.empty()) {
    text += " WINDOW " + joined(select.windows, ", ", named_window_to_sql);
  }
  return text + clause_to_sql("QUALIFY", select.qualify);
}

std::string named_query_to_sql(const NamedQuery& named) {
  return fmt::format("{}{} AS ({})", quote_name(named.name.text),
                     column_list_of(named.column_aliases), to_sql(*named.query));
}

std::string quoted(std::string_view text, char quote) {
  std::string result(1, quote);
  for (const char c : text) {
    result.append(c == quote ? 2 : 1, c);
  }
  return result + quote;
}

}  // namespace

std::string to_sql(const Expr& expression) {
  switch (expression.kind) {
    case ExprKind::kLiteral:
      return to_sql(expression.value);
    case ExprKind::kColumn:
      return names_of(expression.path, ".");
    case ExprKind::kStar:
      return star_to_sql(expression);
    case ExprKind::kNot: {
      std::string test = test_to_sql(expression.operands[0], "NOT ");
      return test.empty() ? fmt::format("(NOT {})", to_sql(expression.operands[0])) : test;
    }
    case ExprKind::kNegate:
      return fmt::format("-({})", to_sql(expression.operands[0]));
    case ExprKind::kRow:
      return fmt::format("({})", list_of(expression.operands));
    case ExprKind::kScalarQuery:
      return fmt::format("({})", to_sql(*expression.query));
    case ExprKind::kExists:
      return fmt::format("EXISTS({})", to_sql(*expression.query));
    case ExprKind::kCase:
    case ExprKind::kSimpleCase:
      return case_to_sql(expression);
    case ExprKind::kCast:
    case ExprKind::kTryCast:
      return fmt::format("{}({} AS {})", expression.kind == ExprKind::kCast ? "CAST" : "TRY_CAST",
                         to_sql(expression.operands[0]), expression.name);
    case ExprKind::kInterval:
      return interval_to_sql(expression);
    case ExprKind::kCall:
      return call_to_sql(expression);
    default: {
      const std::string_view infix = infix_of(expression.kind);
      return infix.empty() ? test_to_sql(expression, "")
                           : fmt::format("({})", list_of(expression.operands, infix));
    }
  }
}

std::string to_sql(const Query& query) {
  std::string text;
  if (!query.with.empty()) {
    text = fmt::format("WITH {} ", joined(query.with, ", ", named_query_to_sql));
  }
  constexpr std::array kOperations = {" UNION ALL ", " UNION ALL BY NAME ", " INTERSECT ",
                                      " EXCEPT "};
  text += joined(query.selects, kOperations.at(static_cast<std::size_t>(query.operation)),
                 select_to_sql);
  text += order_to_sql(query.order_by);
  return text + clause_to_sql("LIMIT", query.limit) + clause_to_sql("OFFSET", query.offset);
}

std::string to_sql(const Value& value) {
  if (value.is_null()) {
    return "NULL";
  }
  if (is_string(value.type())) {
    return quote_string(value.as_string());
  }
  const bool has_no_literal = value.type() == Type::kTimestamp ||
                              (value.type() == Type::kDouble && !std::isfinite(value.as_double()));
  return has_no_literal ? fmt::format("CAST('{}' AS {})", to_text(value), name_of(value.type()))
                        : to_text(value);
}

std::string default_column_name(const Expr& expression) {
  return to_sql(expression);
}

std::string quote_name(std::string_view name) {
  const Token token = token_at(name, 0);
  const bool is_plain = token.kind == TokenKind::kWord && token.text == name && !is_reserved(token);
  return is_plain ? std::string(name) : quoted(name, '"');
}

std::string quote_string(std::string_view text) {
  return quoted(text, '\'');
}

std::string dotted(std::span<const Name> path) {
  return joined(path, ".", [](const Name& part) { return part.text; });
}

}  // namespace hermod::sql
