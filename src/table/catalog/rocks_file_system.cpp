#include "table/catalog/rocks_file_system.h"

#include <rocksdb/file_system.h>

#include <algorithm>

#include "base/error.h"

namespace hermod::table {
namespace {

using rocksdb::FileOptions;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;
using rocksdb::Slice;
using Kind = storage::FileSystem::Kind;
using ReaderPtr = std::shared_ptr<const storage::ReadableFile>;

template <typename Action>
IOStatus status_of(const Action& action) {
  try {
    action();
    return IOStatus::OK();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kNotFound) {
      return IOStatus::PathNotFound(error.what());
    }
    return IOStatus::IOError(name_of(error.code()), error.what());
  }
}

IOStatus read_up_to(const storage::ReadableFile& file, std::uint64_t offset, std::size_t count,
                    Slice* result, char* scratch) {
  count = std::min<std::uint64_t>(count, file.size() - std::min(offset, file.size()));
  *result = Slice();
  return status_of([&] {
    if (count > 0) {
      file.read(offset, {scratch, count});
      *result = Slice(scratch, count);
    }
  });
}

class SequentialReader final : public rocksdb::FSSequentialFile {
 public:
  explicit SequentialReader(ReaderPtr file) : file_(std::move(file)) {}

  IOStatus Read(std::size_t count, const IOOptions&, Slice* result, char* scratch,
                IODebugContext*) override {
    IOStatus status = read_up_to(*file_, offset_, count, result, scratch);
    offset_ += result->size();
    return status;
  }
  IOStatus Skip(std::uint64_t count) override {
    offset_ += count;
    return IOStatus::OK();
  }

 private:
  ReaderPtr file_;
  std::uint64_t offset_ = 0;
};

class RandomReader final : public rocksdb::FSRandomAccessFile {
 public:
  explicit RandomReader(ReaderPtr file) : file_(std::move(file)) {}

  IOStatus Read(std::uint64_t offset, std::size_t count, const IOOptions&, Slice* result,
                char* scratch, IODebugContext*) const override {
    return read_up_to(*file_, offset, count, result, scratch);
  }

 private:
  ReaderPtr file_;
};

class Writer final : public rocksdb::FSWritableFile {
 public:
  explicit Writer(std::unique_ptr<storage::WritableFile> file) : file_(std::move(file)) {}

  using FSWritableFile::Append;
  IOStatus Append(const Slice& data, const IOOptions&, IODebugContext*) override {
    size_ += data.size();
    return status_of([&] { file_->append(data.ToStringView()); });
  }
  IOStatus Sync(const IOOptions&, IODebugContext*) override {
    return status_of([&] { file_->sync(); });
  }
  IOStatus Flush(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }
  IOStatus Close(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }
  std::uint64_t GetFileSize(const IOOptions&, IODebugContext*) override { return size_; }

 private:
  std::unique_ptr<storage::WritableFile> file_;
  std::uint64_t size_ = 0;
};

class Directory final : public rocksdb::FSDirectory {
 public:
  Directory(storage::FileSystem& files, std::string path) : files_(files), path_(std::move(path)) {}

  IOStatus Fsync(const IOOptions&, IODebugContext*) override {
    return status_of([&] { files_.sync_directory(path_); });
  }
  IOStatus Close(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }

 private:
  storage::FileSystem& files_;
  std::string path_;
};

class Adapter final : public rocksdb::FileSystem {
 public:
  using Path = const std::string&;

  explicit Adapter(storage::FileSystem& files) : files_(files) {}

  const char* Name() const override { return "hermod"; }

  IOStatus NewSequentialFile(Path path, const FileOptions&,
                             std::unique_ptr<rocksdb::FSSequentialFile>* result,
                             IODebugContext*) override {
    return status_of([&] { *result = std::make_unique<SequentialReader>(files_.open(path)); });
  }
  IOStatus NewRandomAccessFile(Path path, const FileOptions&,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               IODebugContext*) override {
    return status_of([&] { *result = std::make_unique<RandomReader>(files_.open(path)); });
  }
  IOStatus NewWritableFile(Path path, const FileOptions&,
                           std::unique_ptr<rocksdb::FSWritableFile>* result,
                           IODebugContext*) override {
    if (path.substr(path.rfind('/') + 1).starts_with("OPTIONS-")) {
      // Nothing reads this record of the settings, and it is most of the cost of opening.
      return IOStatus::NotSupported();
    }
    return status_of([&] { *result = std::make_unique<Writer>(files_.create(path)); });
  }
  IOStatus NewDirectory(Path path, const IOOptions&, std::unique_ptr<rocksdb::FSDirectory>* result,
                        IODebugContext*) override {
    *result = std::make_unique<Directory>(files_, path);
    return IOStatus::OK();
  }

  IOStatus FileExists(Path path, const IOOptions&, IODebugContext*) override {
    Kind kind = Kind::kFile;
    const IOStatus status = status_of([&] { kind = files_.kind_of(path); });
    return kind == Kind::kMissing ? IOStatus::NotFound() : status;
  }
  IOStatus IsDirectory(Path path, const IOOptions&, bool* result, IODebugContext*) override {
    return status_of([&] { *result = files_.kind_of(path) == Kind::kDirectory; });
  }
  IOStatus GetChildren(Path path, const IOOptions&, std::vector<std::string>* result,
                       IODebugContext*) override {
    const IOStatus status = status_of([&] { *result = files_.list(path); });
    return status.IsPathNotFound() ? IOStatus::NotFound() : status;
  }
  IOStatus GetFileSize(Path path, const IOOptions&, std::uint64_t* size, IODebugContext*) override {
    return status_of([&] { *size = files_.open(path)->size(); });
  }

  IOStatus CreateDir(Path path, const IOOptions&, IODebugContext*) override {
    return status_of([&] { files_.make_directory(path); });
  }
  IOStatus CreateDirIfMissing(Path path, const IOOptions& options, IODebugContext* debug) override {
    return CreateDir(path, options, debug);
  }
  IOStatus DeleteFile(Path path, const IOOptions&, IODebugContext*) override {
    return status_of([&] { files_.remove(path); });
  }
  IOStatus DeleteDir(Path path, const IOOptions& options, IODebugContext* debug) override {
    return DeleteFile(path, options, debug);
  }
  IOStatus RenameFile(Path from, Path to, const IOOptions&, IODebugContext*) override {
    return status_of([&] {
      // RocksDB commits by renaming, and expects the files that it made before to be there.
      files_.sync_directory(from.substr(0, from.rfind('/')));
      files_.rename(from, to);
    });
  }
  IOStatus LinkFile(Path from, Path to, const IOOptions&, IODebugContext*) override {
    return status_of([&] { files_.link(from, to); });
  }

  IOStatus LockFile(Path, const IOOptions&, rocksdb::FileLock** lock, IODebugContext*) override {
    *lock = &no_lock_;
    return IOStatus::OK();
  }
  IOStatus UnlockFile(rocksdb::FileLock*, const IOOptions&, IODebugContext*) override {
    return IOStatus::OK();
  }
  IOStatus GetAbsolutePath(Path path, const IOOptions&, std::string* result,
                           IODebugContext*) override {
    *result = path;
    return IOStatus::OK();
  }
  IOStatus GetFileModificationTime(Path, const IOOptions&, std::uint64_t*,
                                   IODebugContext*) override {
    return IOStatus::NotSupported();
  }
  IOStatus GetTestDirectory(const IOOptions&, std::string*, IODebugContext*) override {
    return IOStatus::NotSupported();
  }

 private:
  storage::FileSystem& files_;
  rocksdb::FileLock no_lock_;
};

}  // namespace

std::shared_ptr<rocksdb::FileSystem> rocks_file_system(storage::FileSystem& files) {
  return std::make_shared<Adapter>(files);
}

}  // namespace hermod::table
