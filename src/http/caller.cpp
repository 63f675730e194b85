#include "http/caller.h"

#include "base/error.h"

namespace hermod::http {

void Caller::require_write_access() const {
  if (access < query::Access::kWrite) {
    fail(ErrorCode::kForbidden, "this token's role is read; writing needs write or admin");
  }
}

}  // namespace hermod::http
