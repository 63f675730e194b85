#include "http/gate.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <openssl/sha.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace hermod::http {
namespace {

std::array<unsigned char, SHA256_DIGEST_LENGTH> digest_of(std::string_view secret) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), digest.data());
  return digest;
}

std::string secret_in(const Head& request) {
  const std::string_view header = request.header("authorization").value_or("");
  const std::string scheme(header.substr(0, header.find(' ')));
  std::string credentials(header.substr(scheme.size()));
  absl::StripAsciiWhitespace(&credentials);
  if (absl::EqualsIgnoreCase(scheme, "Bearer")) {
    return credentials;
  }
  std::string user_and_password;
  if (absl::EqualsIgnoreCase(scheme, "Basic") &&
      absl::Base64Unescape(credentials, &user_and_password)) {
    return user_and_password.substr(user_and_password.find(':') + 1);
  }
  fail(ErrorCode::kUnauthenticated,
       "this server needs a token; send it as Authorization: Bearer TOKEN, as the password of "
       "Basic authentication, or with --token");
}

}  // namespace

// A site whose name is pointed at this machine has no token, so with tokens any name will do.
Gate::Gate(const std::vector<Token>& tokens, std::vector<std::string> host_names)
    : guard_(tokens.empty() ? std::move(host_names) : std::vector<std::string>{"*"}) {
  for (const Token& token : tokens) {
    tokens_.push_back({digest_of(token.secret), token.bearer});
  }
}

const Caller& Gate::admit(const Head& request) const {
  guard_.check(request);
  if (tokens_.empty()) {
    return anyone_;
  }
  const auto known = std::ranges::find(tokens_, digest_of(secret_in(request)), &Known::digest);
  if (known == tokens_.end()) {
    fail(ErrorCode::kUnauthenticated, "the token is not one of this server's");
  }
  return known->bearer;
}

std::string_view challenge_for(const Head& request) {
  // Some shippers send a password only once Basic is offered, but a browser would then put its own
  // dialog over the console's.
  const bool is_browser = request.header("user-agent").value_or("").starts_with("Mozilla/");
  return is_browser ? R"(Bearer realm="hermod")" : R"(Basic realm="hermod", Bearer realm="hermod")";
}

}  // namespace hermod::http
