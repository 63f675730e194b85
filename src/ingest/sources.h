#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/write_options.h"

namespace hermod::table {
class Database;
}

namespace hermod::ingest {

/// A row of `_sources`: one partition, or a source that knows no partition yet. Never a secret.
struct SourceStatus {
  std::string name;
  std::string table;
  std::string brokers;
  std::string topic;
  std::optional<std::int64_t> partition;
  std::optional<std::int64_t> next_offset;
  std::optional<std::int64_t> lag;
  /// "connecting", "running", "throttled", "paused" or "failing".
  std::string state;
  /// What stops the source now, else the last gap or re-creation of its topic, else empty.
  std::string error;
  /// Messages with no value that were skipped since the server started.
  std::int64_t skipped = 0;
};

/// The Kafka sources of one database. Any thread may call. Changes are durable on return, and an
/// unknown name is a kNotFound error.
class Sources {
 public:
  /// Starts the stored sources, without waiting for their brokers. The database must outlive this.
  explicit Sources(table::Database& database);
  ~Sources();

  /// `settings` are those of CREATE SOURCE. Throws kAlreadyExists, or kBadRequest for a bad
  /// setting. The table is created by the first messages if need be.
  void create(const std::string& name, const std::string& table, const Settings& settings);
  /// After `drop` or `pause` returns, the source writes nothing more.
  void drop(std::string_view name);
  void pause(std::string_view name);
  void resume(std::string_view name);

  std::vector<std::string> names() const;
  /// The sources that write to a table, which should not be dropped before them.
  std::vector<std::string> names_writing_to(std::string_view table) const;
  /// By name and partition.
  std::vector<SourceStatus> status() const;

  /// Ends every source after its write in progress; for shutting down.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hermod::ingest
