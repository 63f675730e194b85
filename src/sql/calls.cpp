// Function calls, and the standard's special forms that look like them.

#include <absl/strings/ascii.h>

#include "sql/grammar.h"

namespace hermod::sql {
namespace {

Expr read_cast(Cursor& in, ExprKind kind, std::size_t position) {
  Expr operand = read_expression(in);
  in.expect("AS");
  const TypeName type = read_type(in);
  in.expect(")");
  return cast_of(in, kind, position, std::move(operand), type);
}

void read_arguments(Cursor& in, Expr& call) {
  do {
    call.operands.push_back(read_expression(in));
  } while (in.accept(","));
}

/// extract(hour FROM ts)
void read_extract(Cursor& in, Expr& call) {
  call.name = "date_part";
  const std::size_t position = in.position();
  std::string part = in.token().kind == TokenKind::kString
                         ? in.take().unquoted()
                         : in.take_name("a part of a time, such as hour").text;
  call.operands.push_back(literal(Value::string(absl::AsciiStrToLower(part)), position));
  in.expect("FROM");
  call.operands.push_back(read_expression(in));
}

/// position(needle IN text)
void read_position(Cursor& in, Expr& call) {
  call.name = "strpos";
  Expr needle = read_arithmetic(in);
  in.expect("IN");
  call.operands.push_back(read_expression(in));
  call.operands.push_back(std::move(needle));
}

/// substring(text FROM start FOR length), or with commas.
void read_substring(Cursor& in, Expr& call) {
  read_arguments(in, call);
  if (call.operands.size() > 1 || (!in.at("FROM") && !in.at("FOR"))) {
    return;
  }
  call.operands.push_back(in.accept("FROM") ? read_expression(in)
                                            : literal(Value::bigint(1), in.position()));
  if (in.accept("FOR")) {
    call.operands.push_back(read_expression(in));
  }
}

/// trim([LEADING | TRAILING | BOTH] [characters] FROM text), or with commas.
void read_trim(Cursor& in, Expr& call) {
  if (in.accept("LEADING")) {
    call.name = "ltrim";
  } else if (in.accept("TRAILING")) {
    call.name = "rtrim";
  } else {
    in.accept("BOTH");
  }
  if (!in.at("FROM")) {
    read_arguments(in, call);
  }
  if (call.operands.size() <= 1 && in.accept("FROM")) {
    call.operands.insert(call.operands.begin(), read_expression(in));
  }
}

void read_plain_arguments(Cursor& in, Expr& call) {
  if (call.name == "count_star") {
    call.name = "count";
    return;
  }
  if (in.token().is(")") || (call.name == "count" && in.accept("*"))) {
    return;
  }
  call.distinct = in.accept("DISTINCT");
  read_arguments(in, call);
}

void read_call_suffix(Cursor& in, Expr& call) {
  if (in.token().is("FILTER") && in.next_token().is("(")) {
    in.take();
    in.take();
    in.accept("WHERE");
    call.filter = std::make_shared<const Expr>(read_expression(in));
    in.expect(")");
  }
  if (in.token().is("OVER") && in.next_token().is("(")) {
    in.fail_unsupported("a window function", "use GROUP BY, in a subquery if need be");
  }
}

}  // namespace

Expr read_call(Cursor& in) {
  const Cursor::Nested nested(in);
  const Token name = in.take();
  in.expect("(");
  if (name.is("CAST") || name.is("TRY_CAST")) {
    return read_cast(in, name.is("CAST") ? ExprKind::kCast : ExprKind::kTryCast, name.position);
  }
  if (name.is("EXISTS")) {
    return with_subquery(in, {.kind = ExprKind::kExists, .position = name.position});
  }
  Expr call{.kind = ExprKind::kCall,
            .position = name.position,
            .name = absl::AsciiStrToLower(std::string(name.text))};
  if (name.is("EXTRACT")) {
    read_extract(in, call);
  } else if (name.is("POSITION")) {
    read_position(in, call);
  } else if (name.is("SUBSTRING")) {
    read_substring(in, call);
  } else if (name.is("TRIM")) {
    read_trim(in, call);
  } else {
    read_plain_arguments(in, call);
  }
  in.expect(")");
  read_call_suffix(in, call);
  return finished(in, std::move(call));
}

}  // namespace hermod::sql
