#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "http/gate.h"

namespace hermod::app {

// Each throws kBadRequest, and none quotes a secret.

query::Access parse_role(std::string_view role);
query::TableScope parse_tables(std::vector<std::string> patterns);
/// Refuses a secret that is short, that no header could carry, or that another token has. A token
/// with no name is named by its number.
void add_token(http::Token token, std::vector<http::Token>& tokens);

}  // namespace hermod::app
