#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string_view>

#include "query/context.h"
#include "query/result.h"

namespace hermod::query {

struct Services;

/// The rows that are committed to one table from now on, and pass a condition. Commits wait for
/// the reader in a bounded backlog, whose oldest are dropped, so that it holds no writer up.
/// Use from one thread at a time.
class Tail {
 public:
  /// `where` may be empty. Throws as a SELECT with that condition would. `settings` apply to the
  /// query of each commit.
  Tail(const Services& services, QuerySettings settings, std::string_view table,
       std::string_view where);
  ~Tail();

  /// Waits up to `patience` for commits and gives their rows to the sink, which is begun anew for
  /// each and should not block. Returns how many rows, matching or not, were dropped before them.
  /// Throws kUnknownTable once the table is gone.
  std::uint64_t poll(std::chrono::milliseconds patience, ResultSink& sink);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hermod::query
