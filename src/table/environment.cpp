#include "table/environment.h"

#include <algorithm>

#include "table/remote/remote.h"

namespace hermod::table {
namespace {

std::unique_ptr<storage::FileLock> prepare_directory(storage::FileSystem& files,
                                                     const Layout& layout) {
  storage::make_directories(files, layout.root);
  std::unique_ptr<storage::FileLock> lock = lock_directory(files, layout.root);
  for (const std::string& part :
       {layout.catalog(), layout.binlog(), layout.tables(), layout.dropped()}) {
    files.make_directory(part);
  }
  files.sync_directory(layout.root);
  return lock;
}

KeyValueStore::Options catalog_options(const DatabaseOptions& options, const Layout& layout) {
  // RocksDB counts its own memory, so this comes out of the margin that the plan leaves.
  const std::size_t cache_bytes =
      std::clamp<std::size_t>(options.memory.total.limit() / 10, 4 << 20, 512 << 20);
  return {.files = options.files,
          .directory = layout.catalog(),
          .mode = options.jobs == JobMode::kManual ? KeyValueStore::Mode::kDeterministic
                                                   : KeyValueStore::Mode::kServe,
          .cache_bytes = cache_bytes};
}

}  // namespace

std::unique_ptr<storage::FileLock> lock_directory(storage::FileSystem& files,
                                                  const std::string& directory) {
  std::unique_ptr<storage::FileLock> lock = files.try_lock(directory);
  if (lock == nullptr) {
    fail(ErrorCode::kUnavailable,
         "the data directory {} is in use by another Hermod. Stop that one, or give another --data",
         directory);
  }
  return lock;
}

Environment::Environment(const DatabaseOptions& options)
    : layout{options.directory},
      files(options.files),
      clock(options.clock),
      memory(options.memory),
      threads(options.threads),
      holds_shards(options.remote.holds_shards),
      lock(prepare_directory(files, layout)),
      scratch(files, layout.scratch()),
      cache(memory.cache),
      footers(memory.total.limit() / 8),
      remote(options.remote.store ? std::make_unique<Remote>(options, layout, cache) : nullptr),
      catalog(catalog_options(options, layout), clock),
      binlog(files, layout.binlog(), options.binlog_file_bytes),
      job_log(clock),
      scheduler(clock),
      pressure(memory.ingest, scheduler, clock, options.jobs) {
  memory.total.set_reclaimer([this](std::size_t bytes) { cache.evict(bytes); });
}

Environment::~Environment() {
  memory.total.set_reclaimer(nullptr);
}

}  // namespace hermod::table
