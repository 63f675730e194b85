// The usual names of types, and the six types that they map onto.

#include <algorithm>
#include <array>

#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "sql/grammar.h"

namespace hermod::sql {
namespace {

struct Spelling {
  std::string_view name;
  Type type;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {"BIGINT", Type::kBigint},
    {"INTEGER", Type::kBigint},
    {"INT", Type::kBigint},
    {"SMALLINT", Type::kBigint},
    {"TINYINT", Type::kBigint},
    {"INT2", Type::kBigint},
    {"INT4", Type::kBigint},
    {"INT8", Type::kBigint},
    {"INT16", Type::kBigint},
    {"INT32", Type::kBigint},
    {"INT64", Type::kBigint},
    {"LONG", Type::kBigint},
    {"UTINYINT", Type::kBigint},
    {"USMALLINT", Type::kBigint},
    {"UINTEGER", Type::kBigint},
    {"UBIGINT", Type::kBigint},
    {"HUGEINT", Type::kBigint},
    {"DOUBLE", Type::kDouble},
    {"REAL", Type::kDouble},
    {"FLOAT", Type::kDouble},
    {"FLOAT4", Type::kDouble},
    {"FLOAT8", Type::kDouble},
    {"DECIMAL", Type::kDouble},
    {"NUMERIC", Type::kDouble},
    {"BOOLEAN", Type::kBoolean},
    {"BOOL", Type::kBoolean},
    {"TIMESTAMP", Type::kTimestamp},
    {"TIMESTAMPTZ", Type::kTimestamp},
    {"TIMESTAMP_NS", Type::kTimestamp},
    {"TIMESTAMP_MS", Type::kTimestamp},
    {"DATETIME", Type::kTimestamp},
    {"DATE", Type::kTimestamp},
    {"VARCHAR", Type::kVarchar},
    {"CHAR", Type::kVarchar},
    {"CHARACTER", Type::kVarchar},
    {"NVARCHAR", Type::kVarchar},
    {"STRING", Type::kVarchar},
    {"UUID", Type::kVarchar},
    {"JSON", Type::kVarchar},
    {"TEXT", Type::kText},
});

const Spelling* find_spelling(const Token& token) {
  const auto* found = std::find_if(kSpellings.begin(), kSpellings.end(),
                                   [&](const Spelling& known) { return token.is(known.name); });
  return found == kSpellings.end() ? nullptr : found;
}

[[noreturn]] void fail_unknown_type(const Cursor& in) {
  constexpr std::string_view kTypes = "BIGINT, DOUBLE, BOOLEAN, TIMESTAMP, VARCHAR or TEXT";
  if (in.token().kind != TokenKind::kWord) {
    in.fail_expected(fmt::format("a type ({})", kTypes));
  }
  if (in.token().is("TIME")) {
    in.fail_unsupported("the type TIME", "use hour(ts), or strftime(ts, '%H:%M')");
  }
  std::vector<std::string> names;
  for (const Spelling& known : kSpellings) {
    names.emplace_back(known.name);
  }
  fail_at(in.position(), ErrorCode::kSyntax, "{} is not a type such as {}{}",
          quoted_excerpt(in.token().text), kTypes, suggestion_for(in.token().text, names));
}

/// `(20)` or `(10, 2)`. Only a scale means anything here.
std::optional<std::int64_t> accept_size(Cursor& in) {
  if (!in.token().is("(")) {
    return std::nullopt;
  }
  in.take();
  read_integer(in, "a size");
  const std::int64_t scale = in.accept(",") ? read_integer(in, "a scale") : 0;
  in.expect(")");
  return scale;
}

}  // namespace

bool is_type_name(const Token& token) {
  return find_spelling(token) != nullptr;
}

TypeName read_type(Cursor& in) {
  const Spelling* spelling = find_spelling(in.token());
  if (spelling == nullptr) {
    fail_unknown_type(in);
  }
  const Token word = in.take();
  if ((word.is("DOUBLE") && in.token().is("PRECISION")) ||
      (word.is("CHARACTER") && in.token().is("VARYING"))) {
    in.take();
  }
  const std::optional<std::int64_t> scale = accept_size(in);
  if ((in.token().is("WITH") || in.token().is("WITHOUT")) && in.next_token().is("TIME")) {
    in.take();
    in.take();
    in.expect("ZONE");
  }
  const bool decimal = word.is("DECIMAL") || word.is("NUMERIC");
  return {.type = spelling->type, .date = word.is("DATE"), .scale = decimal ? scale : std::nullopt};
}

Expr cast_of(Cursor& in, ExprKind kind, std::size_t position, Expr operand, const TypeName& type) {
  Expr cast = node_of(in, kind, position, std::move(operand));
  cast.type = type.type;
  cast.name = type.date ? "DATE" : name_of(type.type);
  if (!type.scale) {
    return cast;
  }
  return call_of(in, "round", position, std::move(cast),
                 literal(Value::bigint(*type.scale), position));
}

Expr read_cast_target(Cursor& in, ExprKind kind, std::size_t position, Expr operand) {
  if (kind == ExprKind::kCast && in.accept("INTERVAL")) {
    return node_of(in, ExprKind::kInterval, position, std::move(operand));
  }
  return cast_of(in, kind, position, std::move(operand), read_type(in));
}

}  // namespace hermod::sql
