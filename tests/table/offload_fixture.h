#pragma once

#include "storage/remote/directory_store.h"
#include "table/table_fixture.h"

namespace hermod::table {

/// The same, with a storage on a simulated disk of its own.
class OffloadFixture : public TableFixture {
 protected:
  void SetUp() override {
    options_.remote.store = store_.get();
    start();
  }
  void TearDown() override { database_.reset(); }

  /// Another server on the same storage.
  std::unique_ptr<Database> start_in(const std::string& directory) {
    DatabaseOptions options = options_;
    options.directory = directory;
    return std::make_unique<Database>(options);
  }
  void lose_machine() {
    database_.reset();
    options_.directory += "2";
    start();
  }

  void offload() { database_->offload("t"); }
  void put_and_flush(const std::vector<Row>& added) {
    put(added);
    table()->flush();
  }
  /// Lets jobs run that follow from each other.
  void settle() {
    for (int step = 0; step < 5; ++step) {
      pass(std::chrono::seconds(2));
    }
  }

  /// Until mend_storage().
  void break_storage(const std::function<bool(Disk::Operation, const std::string&)>& fails) {
    storage_disk_.intercept([=](Disk::Operation operation, const std::string& path) {
      return fails(operation, path) ? Disk::Verdict::kFail : Disk::Verdict::kProceed;
    });
  }
  void break_storage() {
    break_storage([](auto, const auto&) { return true; });
  }
  void mend_storage() { storage_disk_.intercept(nullptr); }

  /// Those of the segments, in order, as one text.
  std::string phases() {
    std::string text;
    const SnapshotPtr snapshot = table()->snapshot();
    for (const SegmentEntry& entry : snapshot->segments) {
      text += fmt::format("{}{}", text.empty() ? "" : " ", name_of(entry.phase));
    }
    return text;
  }
  std::vector<std::string> stored(std::string_view suffix = "") {
    std::vector<std::string> paths = storage_disk_.files_under("/storage");
    std::erase_if(paths, [&](const std::string& path) { return !path.ends_with(suffix); });
    return paths;
  }
  std::vector<std::string> local_files() {
    return disk_.files_under(options_.directory + "/tables");
  }

  Disk storage_disk_;
  const std::unique_ptr<storage::ObjectStore> store_ =
      storage::open_directory("/storage", storage_disk_);
};

}  // namespace hermod::table
