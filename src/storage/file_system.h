#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "storage/file.h"

namespace hermod::storage {

/// A new file. Appends are not buffered: give it large pieces. sync() may run beside an append.
class WritableFile : public ByteSink {
 public:
  /// Makes the bytes appended so far durable, but not the file's name. After a failure they may
  /// be lost even if a later sync succeeds.
  virtual void sync() = 0;
};

/// Held until destruction or the end of the process.
class FileLock {
 public:
  virtual ~FileLock() = default;
};

/// All that Hermod and its RocksDB ask of a local disk, so that a test can stand in for one.
/// A change to a directory survives a power cut only after sync_directory(). Failures are thrown
/// as Error (kIo, kDiskFull, kNotFound) and name the path. Any thread may call.
class FileSystem {
 public:
  enum class Kind { kMissing, kFile, kDirectory };

  virtual ~FileSystem() = default;

  /// Empties a file that is already there.
  virtual std::unique_ptr<WritableFile> create(const std::string& path) = 0;
  /// The result holds no descriptor, so the file must keep its name for as long as it is read.
  /// Its size is the file's at this call.
  virtual std::shared_ptr<const ReadableFile> open(const std::string& path) = 0;
  /// Cuts a file to `size` bytes and makes all of them durable.
  virtual void truncate(const std::string& path, std::uint64_t size) = 0;

  virtual Kind kind_of(const std::string& path) = 0;
  /// The names in a directory, sorted.
  virtual std::vector<std::string> list(const std::string& directory) = 0;
  /// The parent must exist; the directory may.
  virtual void make_directory(const std::string& path) = 0;
  virtual void sync_directory(const std::string& path) = 0;
  /// A file or an empty directory. It is no error if there is none.
  virtual void remove(const std::string& path) = 0;
  /// Atomic, and replaces a file at `to`.
  virtual void rename(const std::string& from, const std::string& to) = 0;
  /// Gives a file a second name.
  virtual void link(const std::string& from, const std::string& to) = 0;

  /// Locks a directory against other holders. Null if one has it.
  virtual std::unique_ptr<FileLock> try_lock(const std::string& directory) = 0;
};

/// The machine's own file system. Files being read share a bounded LRU cache of descriptors.
FileSystem& local_file_system();

/// Makes a directory and its missing parents, durably.
void make_directories(FileSystem& files, const std::string& path);
/// Removes a file, or a directory and all in it.
void remove_tree(FileSystem& files, const std::string& path);

}  // namespace hermod::storage
