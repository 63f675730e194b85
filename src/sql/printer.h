#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/value.h"
#include "sql/query.h"

namespace hermod::sql {

/// SQL that parses to the same tree, such as `(a + 1)`.
std::string to_sql(const Expr& expression);
std::string to_sql(const Query& query);
/// `'it''s'`, `1.5`, `NULL`.
std::string to_sql(const Value& value);

/// The name of a select item with no alias, as DuckDB gives it: `count_star()`, `sum(bytes)`.
/// A bare column is named by the binder instead, as its table spells it.
std::string default_column_name(const Expr& expression);

/// The name, in double quotes unless it reads the same without them.
std::string quote_name(std::string_view name);
std::string quote_string(std::string_view text);
/// The parts joined by dots, with no quotes.
std::string dotted(std::span<const Name> path);

}  // namespace hermod::sql
