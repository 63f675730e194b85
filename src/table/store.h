#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory_budget.h"
#include "base/thread_pool.h"
#include "storage/block_cache.h"
#include "storage/scratch.h"
#include "table/clock.h"
#include "table/job_status.h"
#include "table/table.h"

namespace hermod::table {

/// The numbers are stored.
enum class ObjectKind : std::uint8_t { kView = 1, kSource = 2 };

constexpr std::string_view name_of(ObjectKind kind) {
  return kind == ObjectKind::kView ? "view" : "source";
}

/// A view or a source, whose definition the catalog keeps without understanding it.
struct StoredObject {
  /// Never used again, even for the same name.
  std::uint64_t id = 0;
  std::string name;
  std::string text;

  bool operator==(const StoredObject&) const = default;
};

enum class IfExists { kFail, kKeep };

/// The tables, views and sources that writes and statements act on: those of one data directory,
/// or of a cluster. Names are matched exactly. Changes are durable when they return. Any thread may
/// call.
class Store {
 public:
  virtual ~Store() = default;

  /// Throws kAlreadyExists for a view of that name, or for a table unless told to keep it.
  virtual TablePtr create_table(TableDefinition definition,
                                IfExists if_exists = IfExists::kFail) = 0;
  /// Null if there is none. For as long as a table is held, it is found as the same object.
  virtual TablePtr find_table(std::string_view name) = 0;
  /// The same, but throws kUnknownTable, suggesting the nearest name.
  TablePtr table(std::string_view name);
  /// False if there is none.
  virtual bool drop_table(std::string_view name) = 0;
  /// Sorted, with `_rejects`.
  virtual std::vector<std::string> table_names() = 0;
  /// Flushes a table, publishes it to storage, and removes the local copies of its segments.
  /// Throws kUnavailable if the storage is out of reach, and kForbidden if another server has
  /// adopted the table.
  virtual void offload(std::string_view table_name) = 0;
  /// Copies an offline build from storage and adds its rows to a table, all at once within each
  /// shard. Its keys replace the table's. Throws as find_build() does, and kAlreadyExists if a
  /// table with no key has the build already.
  virtual void attach(std::string_view table_name, std::string_view build_name,
                      const CheckRunning& check) = 0;

  /// Throws kAlreadyExists. A view may not have a table's name.
  virtual StoredObject create_object(ObjectKind kind, std::string_view name,
                                     std::string_view text) = 0;
  /// Keeps the id. Throws kNotFound.
  virtual void replace_object(ObjectKind kind, std::string_view name, std::string_view text) = 0;
  /// False if there is none.
  virtual bool drop_object(ObjectKind kind, std::string_view name) = 0;
  /// Cheap enough for every query.
  virtual std::optional<StoredObject> find_object(ObjectKind kind, std::string_view name) = 0;
  /// Sorted by name.
  virtual std::vector<StoredObject> objects(ObjectKind kind) = 0;

  /// Room in the ingest budget for a request's body and doclist. Hastens flushes and waits for
  /// them if there is none, and in the end throws kOverloaded. A request for more than half of the
  /// budget is given that half.
  virtual Reservation reserve_for_ingest(std::size_t bytes) = 0;

  /// Makes a data directory at backups/NAME, as of one instant, while writes go on. Throws
  /// kBadRequest unless the name is letters, digits, '-', '_' and '.', and kAlreadyExists.
  virtual void backup(std::string_view name) = 0;

  /// For the refreshes that run on a schedule, which wait while there is none. Returns once the
  /// runner before is out of use.
  virtual void set_query_runner(QueryRunner runner) = 0;

  // These are of this process alone.

  /// Those running and the most recent, oldest first.
  virtual std::vector<JobStatus> jobs() const = 0;
  virtual storage::ScratchDirectory& scratch() = 0;
  virtual storage::BlockCache& cache() = 0;
  virtual MemoryPlan& memory() = 0;
  virtual ThreadPool& threads() = 0;
  virtual const Clock& clock() const = 0;
};

}  // namespace hermod::table
