#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hermod::table {

/// A row of `_jobs`.
struct JobStatus {
  std::uint64_t id = 0;
  std::string table_name;
  /// "flush", "merge", "optimize" or "backup".
  std::string_view kind;
  /// "running", "done", "failed" or "cancelled".
  std::string_view state;
  /// Nanoseconds since 1970.
  std::int64_t started = 0;
  double seconds = 0;
  std::string error;
};

}  // namespace hermod::table
