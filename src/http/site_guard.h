#pragma once

#include <string>
#include <vector>

#include "http/message_reader.h"

namespace hermod::http {

/// Keeps the pages of other sites away from a server that trusts whoever can reach it. A browser
/// can be made to reach it in two ways: by a request across sites, and by a site whose name is
/// pointed at this machine, which shows in the Host header.
class SiteGuard {
 public:
  /// IP numbers and localhost are always allowed. "*" allows every name.
  explicit SiteGuard(std::vector<std::string> allowed_hosts);

  /// Throws kForbidden.
  void check(const Head& request) const;

 private:
  bool allows_host(const std::string& host) const;

  std::vector<std::string> allowed_hosts_;
};

}  // namespace hermod::http
