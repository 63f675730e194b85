#pragma once

#include <string>

#include "query/access.h"

namespace hermod::http {

/// Who sent a request, and what they may do. On a server with no tokens, everything.
struct Caller {
  /// Throws kForbidden.
  void require_write_access() const;

  /// The token's name, for the log.
  std::string name;
  query::Access access = query::Access::kAdmin;
  query::TableScope scope;
};

}  // namespace hermod::http
