#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hermod::table {

/// A row of `_jobs`.
struct JobStatus {
  std::uint64_t id = 0;
  std::string table_name;
  /// Such as "flush", "merge" or "rebuild".
  std::string_view kind;
  /// "running", "done", "failed" or "cancelled".
  std::string_view state;
  /// Nanoseconds since 1970.
  std::int64_t started = 0;
  double seconds = 0;
  std::string error;
  /// What a long job is doing or did last, and how far it has come in that.
  std::string_view stage;
  std::uint64_t rows_done = 0;
  std::optional<std::uint64_t> rows_total;
};

}  // namespace hermod::table
