#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory_budget.h"
#include "base/thread_pool.h"
#include "storage/block_cache.h"
#include "storage/file_system.h"
#include "storage/scratch.h"
#include "table/clock.h"
#include "table/job_status.h"
#include "table/table.h"

namespace hermod::storage {
class ObjectStore;
}  // namespace hermod::storage

namespace hermod::table {

enum class JobMode {
  kBackground,
  /// No thread is started, and jobs run only in run_due_job(), so that a run can be replayed.
  kManual,
};

struct RemoteOptions {
  /// Where tables are offloaded, and whence a data directory with no tables adopts them.
  storage::ObjectStore* store = nullptr;
  /// Of the data directory's disk, for blocks read from there.
  std::uint64_t disk_cache_bytes = 0;
  /// Names in storage are random. With a seed, a run can be replayed.
  std::optional<std::uint64_t> seed;
};

/// All that it refers to must outlive the Database.
struct DatabaseOptions {
  /// Made if it is missing.
  std::string directory;
  /// The Database's block cache becomes the reclaimer of its total.
  MemoryPlan& memory;
  ThreadPool& threads;
  storage::FileSystem& files = storage::local_file_system();
  const Clock& clock = system_clock();
  JobMode jobs = JobMode::kBackground;
  /// Beyond this many, the tables that have been idle longest are closed.
  std::size_t max_open_tables = 2048;
  std::uint64_t binlog_file_bytes = 16 << 20;
  RemoteOptions remote;
};

/// The numbers are stored.
enum class ObjectKind : std::uint8_t { kView = 1, kSource = 2 };

/// A view or a source, whose definition the catalog keeps without understanding it.
struct StoredObject {
  /// Never used again, even for the same name.
  std::uint64_t id = 0;
  std::string name;
  std::string text;
};

enum class IfExists { kFail, kKeep };

/// One data directory: its catalog, binlog, tables and jobs. Names are matched exactly. Changes
/// are durable when they return. Any thread may call.
class Database {
 public:
  /// Locks the directory and recovers: every acknowledged row is visible when it returns. Throws
  /// kUnavailable, naming the directory, if another process has it.
  explicit Database(const DatabaseOptions& options);
  /// Stops the jobs. What close() has not flushed is replayed at the next start.
  ~Database();

  /// Flushes every table and empties the binlog. Writers must have stopped.
  void close();

  /// Throws kAlreadyExists for a view of that name, or for a table unless told to keep it.
  TablePtr create_table(TableDefinition definition, IfExists if_exists = IfExists::kFail);
  /// Null if there is none. Opens the table if it is closed; holding it keeps it open.
  TablePtr find_table(std::string_view name);
  /// The same, but throws kUnknownTable, suggesting the nearest name.
  TablePtr table(std::string_view name);
  /// False if there is none. Works on a full disk.
  bool drop_table(std::string_view name);
  /// Sorted, with `_rejects`.
  std::vector<std::string> table_names();
  /// Flushes a table, publishes it to storage, and removes the local copies of its segments.
  /// Throws kUnavailable if the storage is out of reach, and kForbidden if another server has
  /// adopted the table.
  void offload(std::string_view table_name);

  /// Throws kAlreadyExists. A view may not have a table's name.
  StoredObject create_object(ObjectKind kind, std::string_view name, std::string_view text);
  /// Keeps the id. Throws kNotFound.
  void replace_object(ObjectKind kind, std::string_view name, std::string_view text);
  /// False if there is none.
  bool drop_object(ObjectKind kind, std::string_view name);
  /// From memory, so cheap enough for every query.
  std::optional<StoredObject> find_object(ObjectKind kind, std::string_view name);
  /// Sorted by name.
  std::vector<StoredObject> objects(ObjectKind kind);

  /// Room in the ingest budget for a request's body and doclist. Hastens flushes and waits for
  /// them if there is none, and in the end throws kOverloaded. A request for more than half of the
  /// budget is given that half.
  Reservation reserve_for_ingest(std::size_t bytes);

  /// Makes a data directory at backups/NAME, as of one instant, while writes go on. Throws
  /// kBadRequest unless the name is letters, digits, '-', '_' and '.', and kAlreadyExists.
  void backup(std::string_view name);

  /// For the refreshes that run on a schedule, which wait while there is none. Returns once the
  /// runner before is out of use.
  void set_query_runner(QueryRunner runner);

  /// Those running and the most recent, oldest first.
  std::vector<JobStatus> jobs() const;
  /// For JobMode::kManual. False if none is due by the clock.
  bool run_due_job();

  storage::ScratchDirectory& scratch();
  storage::BlockCache& cache();
  MemoryPlan& memory();
  ThreadPool& threads();
  const Clock& clock() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Verifies every checksum in a stopped server's directory and changes nothing. Returns a message,
/// which names the file, for each one that is damaged or missing.
std::vector<std::string> check_directory(const std::string& directory,
                                         storage::FileSystem& files = storage::local_file_system());

}  // namespace hermod::table
