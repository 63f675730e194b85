#pragma once

#include "sql/lexer.h"

namespace hermod::sql {

/// A word that must be quoted to name a column or a table.
bool is_reserved(const Token& token);
/// A name that can be an alias with no AS before it: one that cannot continue the query.
bool can_be_bare_alias(const Token& token);

}  // namespace hermod::sql
