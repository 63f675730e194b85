#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fakes/manual_clock.h"
#include "fakes/simulated_file_system.h"
#include "ingest/write.h"
#include "table/database.h"

namespace hermod::ingest::test {

using Lines = std::vector<std::string>;

/// A database on a simulated disk. Its clock stands at 2023-11-14T22:13:20Z.
class TestDatabase {
 public:
  TestDatabase() { database_.emplace(options_); }

  table::Database& get() { return *database_; }
  fakes::SimulatedFileSystem& disk() { return disk_; }
  /// Loses all that was not synced, and recovers.
  void crash();

  /// The columns are such as "id BIGINT KEY, ts TIMESTAMP, name VARCHAR REQUIRED".
  void declare(const std::string& table, std::string_view columns);
  WriteReply write(const std::string& table, std::string_view body, const Settings& settings = {});

  /// Such as "a BIGINT | b TEXT". Like `rows`, it leaves out an added `_time`.
  std::string header(const std::string& table);
  /// Commits, and gives each row as "1 | NULL | text", sorted. Nothing if there is no such table.
  Lines rows(const std::string& table);
  /// The same for one column.
  Lines values(const std::string& table, const std::string& column);

 private:
  fakes::SimulatedFileSystem disk_;
  fakes::ManualClock clock_;
  MemoryPlan memory_{std::size_t{2} << 30};
  ThreadPool threads_{1};
  table::DatabaseOptions options_{.directory = "/data",
                                  .memory = memory_,
                                  .threads = threads_,
                                  .files = disk_,
                                  .clock = clock_,
                                  .jobs = table::JobMode::kManual};
  std::optional<table::Database> database_;
};

/// What a call throws, as "code: message".
std::string failure_of(const std::function<void()>& call);

}  // namespace hermod::ingest::test
