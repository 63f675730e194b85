#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/value.h"
#include "sql/statement.h"

namespace hermod::sql {

inline constexpr std::size_t kMaxStatementBytes = std::size_t{4} << 20;
/// Of parentheses, calls, prefix operators and subqueries; also the most joins and WITH queries
/// that a statement may have, since each nests the plan once more.
inline constexpr std::size_t kMaxNesting = 200;
/// `a + b + c` nests nothing as written, yet each operator makes the tree one higher.
inline constexpr std::size_t kMaxTreeHeight = 500;

/// These throw an Error with a position: kSyntax, or the limit that was passed. The trees own
/// their text. Each `?` or `$n` becomes a literal, and every parameter must be used.

/// One statement, which may end in a semicolon.
Statement parse_statement(std::string_view text, std::span<const Value> parameters = {});
Query parse_query(std::string_view text);
Expr parse_expression(std::string_view text);

/// About how much memory the tree of a long statement will take; 0 for one too short to matter or
/// too long to be parsed.
std::size_t estimated_tree_bytes(std::string_view text);

}  // namespace hermod::sql
