#pragma once

#include <cstddef>
#include <string_view>

#include "base/buffer.h"
#include "base/memory_budget.h"
#include "http/request.h"

namespace hermod::http {

struct BodyLimit {
  /// After decompression.
  std::size_t bytes = 0;
  /// For the refusal: what is limited, as in "a statement", and what to do instead.
  std::string_view subject;
  std::string_view cure;
};

struct Body {
  /// Covers `bytes`.
  Reservation memory;
  Bytes bytes;
};

/// A request's whole body, decompressed. Its memory is counted before it is read: if the budget
/// has no room the client is kept waiting, and then refused with kOverloaded. Throws kTooLarge as
/// soon as the body is known to pass the limit.
Body read_body(Request& request, const BodyLimit& limit, MemoryBudget& budget);

/// The same, within the limit on a body of rows.
Body read_rows(Request& request, MemoryBudget& budget);

/// Whether any request of the process is being kept waiting for room.
bool bodies_wait_for_memory();

}  // namespace hermod::http
