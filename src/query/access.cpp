#include "query/access.h"

#include <algorithm>

#include "base/conversion.h"
#include "base/error.h"

namespace hermod::query {

bool TableScope::contains(std::string_view table) const {
  if (!patterns_) {
    return true;
  }
  const auto matches = [table](std::string_view pattern) {
    return pattern.ends_with('*') ? table.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : table == pattern;
  };
  return !table.starts_with('_') && std::any_of(patterns_->begin(), patterns_->end(), matches);
}

void TableScope::require(std::string_view table) const {
  if (!contains(table)) {
    fail(ErrorCode::kForbidden, "{} is not among this token's tables", quoted_excerpt(table));
  }
}

void TableScope::require_unlimited(std::string_view subject) const {
  if (is_limited()) {
    fail(ErrorCode::kForbidden,
         "{} concerns the whole server, and this token is limited to some tables", subject);
  }
}

}  // namespace hermod::query
