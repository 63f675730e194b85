#include "sql/keywords.h"

#include <algorithm>
#include <array>
#include <span>

#include "sql/script.h"

namespace hermod::sql {
namespace {

constexpr auto kReserved = std::to_array<std::string_view>(
    {"AND",    "AS",    "BETWEEN", "CASE", "DISTINCT", "ELSE",  "FALSE", "FROM",  "GROUP",
     "HAVING", "IN",    "IS",      "JOIN", "LIKE",     "LIMIT", "NOT",   "NULL",  "ON",
     "OR",     "ORDER", "SELECT",  "THEN", "TRUE",     "UNION", "WHEN",  "WHERE", "WITH"});

/// Names that would be misread as an alias where they follow an expression or a table.
constexpr auto kContinuing = std::to_array<std::string_view>(
    {"ANTI",  "ASC",     "ASOF",  "CROSS",     "DESC",  "END",   "EXCEPT",  "FETCH",
     "FULL",  "ILIKE",   "INNER", "INTERSECT", "INTO",  "LEFT",  "NATURAL", "OFFSET",
     "OUTER", "QUALIFY", "RIGHT", "SEMI",      "USING", "WINDOW"});

constexpr auto kKeywords = std::to_array<std::string_view>(
    {"ADD",       "ALL",       "ALTER",     "ANALYZE", "AND",       "AS",      "ASC",
     "ATTACH",    "BACKUP",    "BETWEEN",   "BIGINT",  "BOOLEAN",   "BY",      "CASE",
     "CAST",      "CLUSTER",   "COLUMN",    "COMMIT",  "CREATE",    "CROSS",   "DELETE",
     "DESC",      "DESCRIBE",  "DISTINCT",  "DOUBLE",  "DROP",      "ELSE",    "END",
     "ESCAPE",    "EXCEPT",    "EXCLUDE",   "EXISTS",  "EXPLAIN",   "FALSE",   "FILTER",
     "FIRST",     "FLUSH",     "FOLLOWING", "FROM",    "FULL",      "GROUP",   "HAVING",
     "IF",        "ILIKE",     "IN",        "INCLUDE", "INDEX",     "INNER",   "INSERT",
     "INTERSECT", "INTERVAL",  "INTO",      "IS",      "JOIN",      "KAFKA",   "KEY",
     "KILL",      "LAST",      "LEFT",      "LIKE",    "LIMIT",     "NOT",     "NULL",
     "NULLS",     "OFFLOAD",   "OFFSET",    "ON",      "OPTIMIZE",  "OR",      "ORDER",
     "OUTER",     "OVER",      "PARTITION", "PAUSE",   "PRECEDING", "PRIMARY", "QUALIFY",
     "QUERY",     "REBUILD",   "REFRESH",   "REPLACE", "RESUME",    "RIGHT",   "ROLLBACK",
     "ROLLUP",    "ROWS",      "SELECT",    "SET",     "SHOW",      "SOURCE",  "TABLE",
     "TABLES",    "TEXT",      "THEN",      "TIER",    "TIMESTAMP", "TO",      "TRUE",
     "TRY_CAST",  "UNBOUNDED", "UNION",     "UPDATE",  "USING",     "VALUES",  "VARCHAR",
     "VIEW",      "WHEN",      "WHERE",     "WITH"});

bool is_among(const Token& token, std::span<const std::string_view> words) {
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return token.is(word); });
}

}  // namespace

bool is_reserved(const Token& token) {
  return is_among(token, kReserved);
}

bool can_be_bare_alias(const Token& token) {
  return token.kind == TokenKind::kQuotedName ||
         (token.kind == TokenKind::kWord && !is_reserved(token) && !is_among(token, kContinuing));
}

std::span<const std::string_view> keywords() {
  return kKeywords;
}

}  // namespace hermod::sql
