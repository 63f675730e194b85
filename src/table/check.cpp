#include <algorithm>

#include "table/database.h"
#include "table/dropped_tables.h"
#include "wal/log_files.h"

namespace hermod::table {
namespace {

/// Goes on after each failure, so that one run names every damaged file.
class Checker {
 public:
  Checker(storage::FileSystem& files, Layout layout) : files_(files), layout_(std::move(layout)) {}

  std::vector<std::string> run() {
    attempt([&] { check_catalog_and_tables(); });
    attempt([&] {
      for (const wal::FoundFile& file : wal::find_files(files_, layout_.binlog())) {
        attempt([&] { wal::read_frames(files_, file, known_synced_, [](const wal::Frame&) {}); });
      }
    });
    return std::move(problems_);
  }

 private:
  void attempt(const std::function<void()>& check) {
    try {
      check();
    } catch (const Error& error) {
      problems_.emplace_back(error.what());
    }
  }

  void check_catalog_and_tables() {
    Catalog catalog(
        {.files = files_, .directory = layout_.catalog(), .mode = KeyValueStore::Mode::kInspect},
        system_clock());
    attempt([&] { catalog.store().verify(); });
    known_synced_ = catalog.known_synced();
    const std::vector<TableId> dropped = marked_as_dropped(files_, layout_);
    for (const auto& [name, id] : catalog.tables()) {
      if (std::count(dropped.begin(), dropped.end(), id) == 0) {
        check_table(id, catalog.manifest(id).value());
      }
    }
  }

  void check_table(TableId id, const proto::Manifest& manifest) {
    for (const std::string& name : local_files_named_by(manifest)) {
      attempt([&] {
        storage::PagedFile(files_.open(layout_.table(id) + "/" + name), cache_).verify();
      });
    }
  }

  storage::FileSystem& files_;
  const Layout layout_;
  MemoryBudget no_memory_{0};
  storage::BlockCache cache_{no_memory_};
  wal::Position known_synced_ = 0;
  std::vector<std::string> problems_;
};

}  // namespace

std::vector<std::string> check_directory(const std::string& directory, storage::FileSystem& files) {
  const Layout layout{directory};
  if (files.kind_of(layout.catalog()) != storage::FileSystem::Kind::kDirectory) {
    fail(ErrorCode::kNotFound, "{} is not a Hermod data directory: it has no catalog", directory);
  }
  const std::unique_ptr<storage::FileLock> lock = lock_directory(files, directory);
  return Checker(files, layout).run();
}

}  // namespace hermod::table
