#include "app/serve/tokens.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "base/conversion.h"
#include "base/error.h"

namespace hermod::app {
namespace {

/// Nothing slows a guesser down, so the secret itself must.
constexpr std::size_t kMinSecretBytes = 16;

}  // namespace

query::Access parse_role(std::string_view role) {
  if (role == "read") {
    return query::Access::kRead;
  }
  if (role == "write") {
    return query::Access::kWrite;
  }
  if (role != "admin") {
    fail(ErrorCode::kBadRequest, R"(a token needs role = "read", "write" or "admin")");
  }
  return query::Access::kAdmin;
}

query::TableScope parse_tables(std::vector<std::string> patterns) {
  for (const std::string& pattern : patterns) {
    if (pattern.empty() || pattern.starts_with('_') || pattern.find('*') < pattern.size() - 1) {
      fail(ErrorCode::kBadRequest,
           "tables: {} is not the name of a user's table, or the start of one followed by *",
           quoted_excerpt(pattern));
    }
  }
  return query::TableScope(std::move(patterns));
}

void add_token(http::Token token, std::vector<http::Token>& tokens) {
  if (token.secret.size() < kMinSecretBytes ||
      !std::ranges::all_of(token.secret, absl::ascii_isgraph)) {
    fail(ErrorCode::kBadRequest,
         "a token needs at least {} printable ASCII characters and no spaces; make one with "
         "openssl rand -hex 24",
         kMinSecretBytes);
  }
  if (std::ranges::count(tokens, token.secret, &http::Token::secret) > 0) {
    fail(ErrorCode::kBadRequest, "the same token is given twice");
  }
  if (token.bearer.name.empty()) {
    token.bearer.name = fmt::format("#{}", tokens.size() + 1);
  }
  tokens.push_back(std::move(token));
}

}  // namespace hermod::app
