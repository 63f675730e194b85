// Prefix, infix and postfix operators, by precedence climbing.

#include <algorithm>
#include <array>
#include <iterator>

#include "base/error.h"
#include "sql/grammar.h"
#include "sql/parser.h"

namespace hermod::sql {
namespace {

/// Loosest first, as in PostgreSQL and DuckDB.
enum class Precedence : std::uint8_t {
  kNone,
  kOr,
  kAnd,
  kNot,
  kIs,
  kComparison,
  kMembership,
  kText,
  kSum,
  kProduct,
  kPower,
  kZone,
  kSign,
  kCast,
};

struct Infix {
  std::string_view spelling;
  Precedence precedence;
  ExprKind kind;
  /// For a kCall, the function that is given both sides.
  std::string_view function = {};
};

constexpr auto kInfixes = std::to_array<Infix>({
    {"OR", Precedence::kOr, ExprKind::kOr},
    {"AND", Precedence::kAnd, ExprKind::kAnd},
    {"IS", Precedence::kIs, ExprKind::kIsNull},
    {"ISNULL", Precedence::kIs, ExprKind::kIsNull},
    {"NOTNULL", Precedence::kIs, ExprKind::kIsNull},
    {"=", Precedence::kComparison, ExprKind::kEqual},
    {"==", Precedence::kComparison, ExprKind::kEqual},
    {"<>", Precedence::kComparison, ExprKind::kNotEqual},
    {"!=", Precedence::kComparison, ExprKind::kNotEqual},
    {"<", Precedence::kComparison, ExprKind::kLess},
    {"<=", Precedence::kComparison, ExprKind::kLessOrEqual},
    {">", Precedence::kComparison, ExprKind::kGreater},
    {">=", Precedence::kComparison, ExprKind::kGreaterOrEqual},
    {"NOT", Precedence::kMembership, ExprKind::kNot},
    {"IN", Precedence::kMembership, ExprKind::kInList},
    {"BETWEEN", Precedence::kMembership, ExprKind::kBetween},
    {"LIKE", Precedence::kMembership, ExprKind::kLike},
    {"ILIKE", Precedence::kMembership, ExprKind::kILike},
    {"SIMILAR", Precedence::kMembership, ExprKind::kLike},
    {"||", Precedence::kText, ExprKind::kConcat},
    {"->>", Precedence::kText, ExprKind::kCall, "json_extract_string"},
    {"->", Precedence::kText, ExprKind::kCall, "json_extract"},
    {"~", Precedence::kText, ExprKind::kCall, "regexp_full_match"},
    {"!~", Precedence::kText, ExprKind::kCall, "regexp_full_match"},
    {"&", Precedence::kText, ExprKind::kCall, "&"},
    {"|", Precedence::kText, ExprKind::kCall, "|"},
    {"<<", Precedence::kText, ExprKind::kCall, "<<"},
    {">>", Precedence::kText, ExprKind::kCall, ">>"},
    {"+", Precedence::kSum, ExprKind::kAdd},
    {"-", Precedence::kSum, ExprKind::kSubtract},
    {"*", Precedence::kProduct, ExprKind::kMultiply},
    {"/", Precedence::kProduct, ExprKind::kDivide},
    {"//", Precedence::kProduct, ExprKind::kIntegerDivide},
    {"%", Precedence::kProduct, ExprKind::kModulo},
    {"^", Precedence::kPower, ExprKind::kPower},
    {"**", Precedence::kPower, ExprKind::kPower},
    {"AT", Precedence::kZone, ExprKind::kCall, "timezone"},
    {"::", Precedence::kCast, ExprKind::kCast},
    {"[", Precedence::kCast, ExprKind::kCall, "list_extract"},
});

const Infix* find_infix(const Cursor& in) {
  const Token& token = in.token();
  // Alone, these words are aliases.
  if ((token.is("AT") && !in.next_token().is("TIME")) ||
      (token.is("SIMILAR") && !in.next_token().is("TO"))) {
    return nullptr;
  }
  const auto* found = std::find_if(kInfixes.begin(), kInfixes.end(),
                                   [&](const Infix& infix) { return token.is(infix.spelling); });
  return found == kInfixes.end() ? nullptr : found;
}

/// Reads an expression whose operators all bind more tightly than `floor`.
Expr read_above(Cursor& in, Precedence floor);

bool is_number(const Token& token) {
  return token.kind == TokenKind::kInteger || token.kind == TokenKind::kDecimal;
}

Expr read_prefixed(Cursor& in) {
  const Token first = in.token();
  if (first.is("-") && is_number(in.next_token())) {
    return read_number(in);
  }
  if (!first.is("NOT") && !first.is("-") && !first.is("+")) {
    return read_operand(in);
  }
  const Cursor::Nested nested(in);
  in.take();
  if (first.is("NOT")) {
    return node_of(in, ExprKind::kNot, first.position, read_above(in, Precedence::kNot));
  }
  Expr operand = read_above(in, Precedence::kSign);
  return first.is("+") ? std::move(operand)
                       : node_of(in, ExprKind::kNegate, first.position, std::move(operand));
}

/// All of `a OR b OR c` becomes one node, however long it is.
Expr read_chain(Cursor& in, const Infix& infix, Expr first) {
  Expr chain{.kind = infix.kind, .position = in.position()};
  chain.operands.push_back(std::move(first));
  while (in.token().is(infix.spelling)) {
    in.take();
    chain.operands.push_back(read_above(in, infix.precedence));
  }
  return finished(in, std::move(chain));
}

Expr read_is(Cursor& in, Expr left) {
  const Token word = in.take();
  const std::size_t position = word.position;
  bool negated = word.is("IS") ? in.accept("NOT") : word.is("NOTNULL");
  Expr test;
  if (!word.is("IS") || in.accept("NULL") || in.accept("UNKNOWN")) {
    test = node_of(in, ExprKind::kIsNull, position, std::move(left));
  } else if (in.at("TRUE") || in.at("FALSE")) {
    test = node_of(in, ExprKind::kIsDistinctFrom, position, std::move(left), read_operand(in));
    negated = !negated;
  } else {
    in.expect("DISTINCT");
    in.expect("FROM");
    test = node_of(in, ExprKind::kIsDistinctFrom, position, std::move(left),
                   read_above(in, Precedence::kIs));
  }
  return negated ? node_of(in, ExprKind::kNot, position, std::move(test)) : std::move(test);
}

Expr read_in(Cursor& in, std::size_t position, Expr left) {
  if (in.token().is("[")) {
    Expr list = node_of(in, ExprKind::kInList, position, std::move(left));
    std::ranges::move(read_bracketed_list(in), std::back_inserter(list.operands));
    return finished(in, std::move(list));
  }
  const Cursor::Nested nested(in);
  in.expect("(");
  if (at_query(in)) {
    return with_subquery(in, node_of(in, ExprKind::kInQuery, position, std::move(left)));
  }
  Expr list = node_of(in, ExprKind::kInList, position, std::move(left));
  do {
    list.operands.push_back(read_expression(in));
  } while (in.accept(",") && !in.at(")"));
  in.expect(")");
  return finished(in, std::move(list));
}

Expr read_membership(Cursor& in, Expr left) {
  const std::size_t position = in.position();
  if (in.accept("IN")) {
    return read_in(in, position, std::move(left));
  }
  if (in.accept("BETWEEN")) {
    Expr low = read_arithmetic(in);
    in.expect("AND");
    return node_of(in, ExprKind::kBetween, position, std::move(left), std::move(low),
                   read_arithmetic(in));
  }
  if (in.accept("SIMILAR")) {
    in.expect("TO");
    return call_of(in, "regexp_full_match", position, std::move(left), read_arithmetic(in));
  }
  if (!in.at("LIKE") && !in.at("ILIKE")) {
    in.fail_unexpected();
  }
  const ExprKind kind = in.take().is("LIKE") ? ExprKind::kLike : ExprKind::kILike;
  Expr like = node_of(in, kind, position, std::move(left), read_arithmetic(in));
  if (in.accept("ESCAPE")) {
    like.operands.push_back(read_arithmetic(in));
  }
  return finished(in, std::move(like));
}

Expr read_infix_call(Cursor& in, const Infix& infix, Expr left) {
  const Token symbol = in.take();
  if (symbol.is("[")) {
    const Cursor::Nested nested(in);
    Expr index = read_expression(in);
    in.expect("]");
    return call_of(in, infix.function, symbol.position, std::move(left), std::move(index));
  }
  if (symbol.is("AT")) {
    in.expect("TIME");
    in.expect("ZONE");
    return call_of(in, infix.function, symbol.position, read_above(in, infix.precedence),
                   std::move(left));
  }
  Expr call = call_of(in, infix.function, symbol.position, std::move(left),
                      read_above(in, infix.precedence));
  return symbol.is("!~") ? node_of(in, ExprKind::kNot, symbol.position, std::move(call))
                         : std::move(call);
}

Expr read_infix(Cursor& in, const Infix& infix, Expr left) {
  const std::size_t position = in.position();
  switch (infix.kind) {
    case ExprKind::kOr:
    case ExprKind::kAnd:
    case ExprKind::kConcat:
      return read_chain(in, infix, std::move(left));
    case ExprKind::kIsNull:
      return read_is(in, std::move(left));
    case ExprKind::kInList:
    case ExprKind::kBetween:
    case ExprKind::kLike:
    case ExprKind::kILike:
      return read_membership(in, std::move(left));
    case ExprKind::kNot:
      in.take();
      return node_of(in, ExprKind::kNot, position, read_membership(in, std::move(left)));
    case ExprKind::kCast:
      in.take();
      return read_cast_target(in, ExprKind::kCast, position, std::move(left));
    case ExprKind::kCall:
      return read_infix_call(in, infix, std::move(left));
    default:
      in.take();
      if (infix.kind == ExprKind::kEqual && in.token().is("ANY") && in.next_token().is("(")) {
        in.take();
        const Cursor::Nested nested(in);
        in.take();
        return with_subquery(in, node_of(in, ExprKind::kInQuery, position, std::move(left)));
      }
      return node_of(in, infix.kind, position, std::move(left), read_above(in, infix.precedence));
  }
}

Expr read_above(Cursor& in, Precedence floor) {
  Expr left = read_prefixed(in);
  for (const Infix* infix = find_infix(in); infix != nullptr && infix->precedence > floor;
       infix = find_infix(in)) {
    left = read_infix(in, *infix, std::move(left));
  }
  return left;
}

}  // namespace

Expr read_expression(Cursor& in) {
  return read_above(in, Precedence::kNone);
}

Expr read_arithmetic(Cursor& in) {
  return read_above(in, Precedence::kMembership);
}

std::vector<Expr> read_expressions(Cursor& in) {
  std::vector<Expr> expressions;
  do {
    expressions.push_back(read_expression(in));
  } while (in.accept(","));
  return expressions;
}

Expr finished(Cursor& in, Expr node) {
  for (const Expr& operand : node.operands) {
    node.height = std::max(node.height, operand.height + 1);
  }
  for (const Expr* part : parts_of(clauses_of(node))) {
    node.height = std::max(node.height, part->height + 1);
  }
  if (node.height > kMaxTreeHeight) {
    fail_at(node.position, ErrorCode::kLimitExceeded,
            "operators may be chained or nested at most {} deep; group them with parentheses",
            kMaxTreeHeight);
  }
  in.tallest = std::max(in.tallest, node.height);
  return node;
}

}  // namespace hermod::sql
