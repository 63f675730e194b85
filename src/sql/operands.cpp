// What operators apply to: literals, columns, CASE, INTERVAL and whatever is in parentheses.

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/conversion.h"
#include "base/error.h"
#include "sql/grammar.h"

namespace hermod::sql {
namespace {

/// Comparing two rows nests one level for each value.
constexpr std::size_t kMaxRowValues = 500;

constexpr auto kIntervalUnits = std::to_array<std::string_view>(
    {"nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month",
     "quarter", "year", "decade", "century"});

template <typename Number>
std::optional<Number> number_from(const std::string& digits) {
  Number number{};
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

Expr read_column(Cursor& in) {
  Expr column{.kind = ExprKind::kColumn, .position = in.position()};
  column.path.push_back(in.take_name("an expression"));
  while (in.token().is(".") && !in.next_token().is("*")) {
    in.take();
    column.path.push_back(in.take_any_name("the rest of the name"));
  }
  return column;
}

Expr read_parenthesized(Cursor& in) {
  const Cursor::Nested nested(in);
  const std::size_t position = in.take().position;
  if (at_query(in)) {
    return with_subquery(in, {.kind = ExprKind::kScalarQuery, .position = position});
  }
  Expr row{.kind = ExprKind::kRow, .position = position, .operands = read_expressions(in)};
  in.expect(")");
  if (row.operands.size() > kMaxRowValues) {
    fail_at(position, ErrorCode::kLimitExceeded, "a row such as (a, b) may have at most {} values",
            kMaxRowValues);
  }
  return row.operands.size() == 1 ? std::move(row.operands[0]) : finished(in, std::move(row));
}

Expr read_list(Cursor& in) {
  Expr list{.kind = ExprKind::kCall, .position = in.position(), .name = "list_value"};
  list.operands = read_bracketed_list(in);
  return finished(in, std::move(list));
}

Expr read_case(Cursor& in) {
  const Cursor::Nested nested(in);
  Expr node{.kind = ExprKind::kCase, .position = in.take().position};
  if (!in.at("WHEN")) {
    node.kind = ExprKind::kSimpleCase;
    node.operands.push_back(read_expression(in));
  }
  in.expect("WHEN");
  do {
    node.operands.push_back(read_expression(in));
    in.expect("THEN");
    node.operands.push_back(read_expression(in));
  } while (in.accept("WHEN"));
  node.operands.push_back(in.accept("ELSE") ? read_expression(in) : literal({}, in.position()));
  in.expect("END");
  return finished(in, std::move(node));
}

std::string accept_interval_unit(Cursor& in) {
  std::string unit = interval_unit_named(in.token().text);
  if (!unit.empty()) {
    in.take();
  }
  return unit;
}

/// Otherwise `interval` is a column.
bool starts_interval_amount(const Token& token) {
  return token.kind == TokenKind::kString || token.kind == TokenKind::kInteger ||
         token.kind == TokenKind::kDecimal || token.kind == TokenKind::kParameter || token.is("(");
}

Expr read_interval(Cursor& in) {
  const std::size_t position = in.take().position;
  Expr interval = node_of(in, ExprKind::kInterval, position, read_operand(in));
  interval.name = accept_interval_unit(in);
  const Expr& amount = interval.operands[0];
  const bool names_its_units = amount.kind == ExprKind::kLiteral && is_string(amount.value.type());
  if (interval.name.empty() && !names_its_units) {
    in.fail_expected("a unit such as SECOND, MINUTE, HOUR or DAY");
  }
  return interval;
}

/// `TIMESTAMP '2026-03-01'`
Expr read_typed_literal(Cursor& in) {
  const std::size_t position = in.position();
  const TypeName type = read_type(in);
  return cast_of(in, ExprKind::kCast, position, read_operand(in), type);
}

Expr read_word(Cursor& in) {
  const Token word = in.token();
  const Token next = in.next_token();
  if (next.is(".")) {
    return read_column(in);
  }
  if (word.is("NULL")) {
    return literal({}, in.take().position);
  }
  if (word.is("TRUE") || word.is("FALSE")) {
    return literal(Value::boolean(word.is("TRUE")), in.take().position);
  }
  if (word.is("CASE")) {
    return read_case(in);
  }
  if (word.is("INTERVAL") && starts_interval_amount(next)) {
    return read_interval(in);
  }
  if (next.is("(") && in.at_name()) {
    return read_call(in);
  }
  if ((next.kind == TokenKind::kString || next.kind == TokenKind::kParameter) &&
      is_type_name(word)) {
    return read_typed_literal(in);
  }
  if (word.is("CURRENT_TIMESTAMP")) {
    return call_of(in, "now", in.take().position);
  }
  if (word.is("CURRENT_DATE")) {
    in.take();
    return cast_of(in, ExprKind::kCast, word.position, call_of(in, "now", word.position),
                   {.type = Type::kTimestamp, .date = true});
  }
  return read_column(in);
}

}  // namespace

Expr read_operand(Cursor& in) {
  const std::size_t position = in.position();
  switch (in.token().kind) {
    case TokenKind::kInteger:
    case TokenKind::kDecimal:
      return read_number(in);
    case TokenKind::kString:
      return literal(Value::string(in.take().unquoted()), position);
    case TokenKind::kParameter:
      return literal(in.take_parameter(), position);
    case TokenKind::kWord:
      return read_word(in);
    default:
      if (in.token().is("[")) {
        return read_list(in);
      }
      return in.token().is("(") ? read_parenthesized(in) : read_column(in);
  }
}

Expr read_number(Cursor& in) {
  const std::size_t position = in.position();
  std::string digits = in.accept("-") ? "-" : "";
  const Token token = in.take();
  if (in.token().kind == TokenKind::kWord && in.position() == token.end()) {
    in.fail_expected("a space or an operator after the number");
  }
  digits += token.text;
  std::erase(digits, '_');
  if (token.kind == TokenKind::kDecimal) {
    if (const auto real = number_from<double>(digits)) {
      return literal(Value::real(*real), position);
    }
    fail_at(position, ErrorCode::kOverflow, "{} does not fit a DOUBLE", quoted_excerpt(digits));
  }
  if (const auto integer = number_from<std::int64_t>(digits)) {
    return literal(Value::bigint(*integer), position);
  }
  fail_at(position, ErrorCode::kOverflow,
          "{} does not fit a BIGINT; add .0 to make it a DOUBLE, or quote it",
          quoted_excerpt(digits));
}

std::int64_t read_integer(Cursor& in, std::string_view what) {
  if (in.token().kind != TokenKind::kInteger) {
    in.fail_expected(what);
  }
  return read_number(in).value.slot();
}

std::string interval_unit_named(std::string_view word) {
  std::string unit = absl::AsciiStrToLower(std::string(word));
  if (unit.ends_with('s')) {
    unit.pop_back();
  }
  return std::ranges::find(kIntervalUnits, unit) != kIntervalUnits.end() ? unit : "";
}

std::vector<Expr> read_bracketed_list(Cursor& in) {
  const Cursor::Nested nested(in);
  in.expect("[");
  std::vector<Expr> items = in.at("]") ? std::vector<Expr>() : read_expressions(in);
  in.expect("]");
  return items;
}

Expr with_subquery(Cursor& in, Expr node) {
  const std::uint32_t tallest_outside = std::exchange(in.tallest, 1);
  node.query = std::make_shared<const Query>(read_query(in));
  in.expect(")");
  node.height = std::max(node.height, in.tallest + 1);
  in.tallest = tallest_outside;
  return finished(in, std::move(node));
}

}  // namespace hermod::sql
