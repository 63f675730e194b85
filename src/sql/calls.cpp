// Function calls, and the standard's special forms that look like them.

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "sql/grammar.h"
#include "sql/keywords.h"

namespace hermod::sql {
namespace {

Expr read_cast(Cursor& in, ExprKind kind, std::size_t position) {
  Expr operand = read_expression(in);
  in.expect("AS");
  Expr cast = read_cast_target(in, kind, position, std::move(operand));
  in.expect(")");
  return cast;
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
  call.operands = read_expressions(in);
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
    call.operands = read_expressions(in);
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
  if (in.token().is(")") || (in.next_token().is(")") && in.accept("*"))) {
    return;
  }
  call.distinct = in.accept("DISTINCT");
  call.operands = read_expressions(in);
}

/// The clauses between the arguments and the closing parenthesis.
CallClauses accept_inner_clauses(Cursor& in) {
  CallClauses clauses;
  if (in.token().is("ORDER")) {
    in.take();
    clauses.order_by = read_order_by(in);
  }
  if (in.token().is("IGNORE") || in.token().is("RESPECT")) {
    clauses.ignores_nulls = in.take().is("IGNORE");
    in.expect("NULLS");
  }
  return clauses;
}

/// `percentile_cont(0.9) WITHIN GROUP (ORDER BY x)` is `quantile_cont(x, 0.9)`.
void read_within_group(Cursor& in, Expr& call, CallClauses& clauses) {
  for (const std::string_view word : {"WITHIN", "GROUP", "(", "ORDER"}) {
    in.expect(word);
  }
  if (call.name != "mode" && !call.name.starts_with("percentile_")) {
    clauses.order_by = read_order_by(in);
  } else {
    in.expect("BY");
    call.operands.insert(call.operands.begin(), read_expression(in));
    in.accept("ASC");
    call.name = absl::StrReplaceAll(call.name, {{"percentile_", "quantile_"}});
  }
  in.expect(")");
}

void accept_outer_clauses(Cursor& in, Expr& call, CallClauses& clauses) {
  if (in.token().is("WITHIN") && in.next_token().is("GROUP")) {
    read_within_group(in, call, clauses);
  }
  if (in.token().is("FILTER") && in.next_token().is("(")) {
    in.take();
    in.take();
    in.accept("WHERE");
    clauses.filter = read_expression(in);
    in.expect(")");
  }
  if (in.token().is("OVER") && (in.next_token().is("(") || can_be_bare_alias(in.next_token()))) {
    in.count_plan_level();
    in.take();
    clauses.window = read_window(in);
  }
}

/// The unit of `to_minutes(5)` and its like, which are intervals; else empty.
std::string unit_of_interval_call(std::string_view name) {
  return name.starts_with("to_") && name.ends_with('s') ? interval_unit_named(name.substr(3)) : "";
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
  CallClauses clauses = accept_inner_clauses(in);
  in.expect(")");
  accept_outer_clauses(in, call, clauses);
  if (!clauses.order_by.empty() || clauses.ignores_nulls || clauses.filter || clauses.window) {
    call.clauses = std::make_shared<const CallClauses>(std::move(clauses));
  } else if (std::string unit = unit_of_interval_call(call.name);
             !unit.empty() && call.operands.size() == 1) {
    call.kind = ExprKind::kInterval;
    call.name = std::move(unit);
  }
  return finished(in, std::move(call));
}

}  // namespace hermod::sql
