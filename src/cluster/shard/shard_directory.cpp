#include "cluster/shard/shard_directory.h"

#include "base/error.h"
#include "table/environment.h"

namespace hermod::cluster {
namespace {

class UnsyncedFile final : public storage::WritableFile {
 public:
  explicit UnsyncedFile(std::unique_ptr<WritableFile> file) : file_(std::move(file)) {}

  void append(std::string_view bytes) override { file_->append(bytes); }
  void sync() override {}

 private:
  const std::unique_ptr<WritableFile> file_;
};

class UnsyncedFileSystem final : public storage::FileSystem {
 public:
  std::unique_ptr<storage::WritableFile> create(const std::string& path) override {
    return std::make_unique<UnsyncedFile>(disk_.create(path));
  }
  void sync_directory(const std::string& /*path*/) override {}

  std::shared_ptr<const storage::ReadableFile> open(const std::string& path) override {
    return disk_.open(path);
  }
  void truncate(const std::string& path, std::uint64_t size) override {
    disk_.truncate(path, size);
  }
  Kind kind_of(const std::string& path) override { return disk_.kind_of(path); }
  std::vector<std::string> list(const std::string& directory) override {
    return disk_.list(directory);
  }
  void make_directory(const std::string& path) override { disk_.make_directory(path); }
  void remove(const std::string& path) override { disk_.remove(path); }
  void rename(const std::string& from, const std::string& to) override { disk_.rename(from, to); }
  void link(const std::string& from, const std::string& to) override { disk_.link(from, to); }
  std::unique_ptr<storage::FileLock> try_lock(const std::string& directory) override {
    return disk_.try_lock(directory);
  }

 private:
  FileSystem& disk_ = storage::local_file_system();
};

}  // namespace

ShardDirectory::ShardDirectory(const std::string& data)
    : path_(data + "/shards"), files_(std::make_unique<UnsyncedFileSystem>()) {
  storage::make_directories(*files_, data);
  lock_ = table::lock_directory(*files_, data);
  if (files_->kind_of(table::Layout{data}.catalog()) != storage::FileSystem::Kind::kMissing) {
    fail(ErrorCode::kBadRequest,
         "{} has the tables of a server on its own, which a cluster would not see. Give this node "
         "another --data",
         data);
  }
  storage::remove_tree(*files_, path_);
}

}  // namespace hermod::cluster
