#pragma once

#include <array>
#include <string>
#include <vector>

#include "http/caller.h"
#include "http/message_reader.h"
#include "http/site_guard.h"

namespace hermod::http {

struct Token {
  std::string secret;
  Caller bearer;
};

/// Decides who a request is from. Any thread may call.
class Gate {
 public:
  /// With no tokens, whoever calls the server by one of `host_names` may do anything.
  Gate(const std::vector<Token>& tokens, std::vector<std::string> host_names);

  /// Throws kUnauthenticated, or kForbidden for another site's page.
  const Caller& admit(const Head& request) const;

 private:
  /// Digests are compared, so the time taken tells nothing about a secret.
  struct Known {
    std::array<unsigned char, 32> digest;
    Caller bearer;
  };

  SiteGuard guard_;
  std::vector<Known> tokens_;
  Caller anyone_;
};

/// The WWW-Authenticate header for a request that was not admitted.
std::string_view challenge_for(const Head& request);

}  // namespace hermod::http
