#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/file_system.h"
#include "table/clock.h"
#include "table/store.h"

namespace hermod::proto {
class Build;
}  // namespace hermod::proto

namespace hermod::storage {
class ObjectStore;
}  // namespace hermod::storage

namespace hermod::table {

struct StagedBuild;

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
  /// Its tables are shards of a cluster, named TABLE/ANYTHING, which come by take_over() alone.
  /// They publish their idempotency keys too, only count their rejects, and leave their folders as
  /// they are when they are dropped.
  bool holds_shards = false;
};

/// Tiers that were cut for all the shards of a table at once.
struct GivenTiers {
  sort::Boundaries boundaries;
  /// They are the present ones, so only rows with no tier need to move.
  bool keeps_tiered_rows = false;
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

/// One data directory: its catalog, binlog, tables and jobs.
class Database final : public Store {
 public:
  /// Locks the directory and recovers: every acknowledged row is visible when it returns. Throws
  /// kUnavailable, naming the directory, if another process has it.
  explicit Database(const DatabaseOptions& options);
  /// Stops the jobs. What close() has not flushed is replayed at the next start.
  ~Database() override;

  /// Flushes every table and empties the binlog. Writers must have stopped.
  void close();

  /// For JobMode::kManual. False if none is due by the clock.
  bool run_due_job();

  // For shards. What the storage throws is thrown on.

  /// Makes a table of what a folder in storage has, or else of `definition`, and under its name
  /// either way. No owner of an earlier epoch can publish there afterwards. Throws kForbidden if
  /// one of a later epoch has.
  TablePtr take_over(const TableDefinition& definition, const std::string& folder,
                     std::uint64_t epoch);
  /// As offload(), but keeps the local copies.
  void publish(std::string_view table_name);
  void rebuild(std::string_view table_name, const GivenTiers& tiers, const CheckRunning& check);
  // The steps of attach(). Staging changes nothing. One build at a time may be staged for a table,
  // which must be held meanwhile.
  proto::Build find_build(std::string_view name, const TableDefinition& table);
  bool has_attached(std::string_view table_name, const proto::Build& build);
  std::shared_ptr<const StagedBuild> stage(std::string_view table_name, const proto::Build& build,
                                           const CheckRunning& check);
  void attach(std::string_view table_name, const StagedBuild& build, const CheckRunning& check);
  /// Removes a folder that no shard has any more.
  void erase_folder(const std::string& folder);

  TablePtr create_table(TableDefinition definition, IfExists if_exists = IfExists::kFail) override;
  /// Opens the table if it is closed; holding it keeps it open.
  TablePtr find_table(std::string_view name) override;
  /// Works on a full disk.
  bool drop_table(std::string_view name) override;
  std::vector<std::string> table_names() override;
  void offload(std::string_view table_name) override;
  void attach(std::string_view table_name, std::string_view build_name,
              const CheckRunning& check) override;

  StoredObject create_object(ObjectKind kind, std::string_view name,
                             std::string_view text) override;
  void replace_object(ObjectKind kind, std::string_view name, std::string_view text) override;
  bool drop_object(ObjectKind kind, std::string_view name) override;
  std::optional<StoredObject> find_object(ObjectKind kind, std::string_view name) override;
  std::vector<StoredObject> objects(ObjectKind kind) override;

  Reservation reserve_for_ingest(std::size_t bytes) override;
  void backup(std::string_view name) override;
  void set_query_runner(QueryRunner runner) override;
  std::vector<JobStatus> jobs() const override;

  storage::ScratchDirectory& scratch() override;
  storage::BlockCache& cache() override;
  MemoryPlan& memory() override;
  ThreadPool& threads() override;
  const Clock& clock() const override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Verifies every checksum in a stopped server's directory and changes nothing. Returns a message,
/// which names the file, for each one that is damaged or missing.
std::vector<std::string> check_directory(const std::string& directory,
                                         storage::FileSystem& files = storage::local_file_system());

}  // namespace hermod::table
