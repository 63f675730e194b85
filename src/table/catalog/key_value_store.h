#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "storage/file_system.h"

namespace rocksdb {
class DB;
class Status;
class WriteBatch;
}  // namespace rocksdb

namespace hermod::table {

class SequenceMark;

/// RocksDB, made to outlast a failing disk. After a failed write it is opened again, for reading
/// alone if the disk has no room, and each later write first tries to repair it. Every write is
/// synced. Any thread may call.
class KeyValueStore {
 public:
  enum class Mode {
    kServe,
    /// Nothing runs in the background, so that the order of file operations can be replayed.
    kDeterministic,
    /// Changes no file.
    kInspect,
  };

  struct Options {
    storage::FileSystem& files;
    std::string directory;
    Mode mode = Mode::kServe;
    /// For cached blocks, and a third as much again for each of two write buffers.
    std::size_t cache_bytes = 8 << 20;
    /// Entries for which this is true may be dropped at any time.
    std::function<bool(std::string_view key, std::string_view value)> expired;
  };

  /// New values, or none to remove a key.
  using Changes = std::map<std::string, std::optional<std::string>, std::less<>>;
  /// Gives each entry of a bulk write, in rising order. An empty value removes the key.
  using Put = std::function<void(std::string_view key, std::string_view value)>;

  explicit KeyValueStore(Options options);
  ~KeyValueStore();

  std::optional<std::string> get(std::string_view key);
  /// Calls found(index, value) for the keys that exist. For those of write_bulk().
  void get_many(std::span<const std::string_view> keys,
                const std::function<void(std::size_t, std::string_view)>& found);
  /// The entries whose keys start with `prefix`, without it.
  std::map<std::string, std::string> scan(std::string_view prefix);

  /// Atomic. If it fails, reads do not see it, and it is undone along with the next write.
  void write(const Changes& changes);
  /// Neither atomic nor undone: after a failure or a crash, any part may be there.
  void write_bulk(const std::function<void(const Put&)>& produce);
  void erase_prefix(std::string_view prefix);

  /// Whether what reads see is all that a restart could see.
  bool settled();
  /// Makes it so, or throws.
  void settle();

  /// Empties the write-ahead log.
  void flush();
  /// Rewrites the files that hold such keys, leaving out what was removed or overwritten.
  void compact(std::string_view prefix);
  /// Makes a durable copy in a new directory, and calls `meanwhile` before any write can follow.
  void checkpoint(const std::string& directory, const std::function<void()>& meanwhile);
  /// Reads every file. Throws kDamagedData.
  void verify();

 private:
  using Operation = std::function<rocksdb::Status(rocksdb::DB&)>;
  struct Settings;

  std::shared_lock<std::shared_mutex> lock_for_reading();
  void open_for_writing();
  void open_for_reading();
  void adopt(rocksdb::DB* opened, const std::vector<std::string>& logs);
  void repair();
  void modify(const Operation& operation);
  void write_batch(rocksdb::WriteBatch& batch);
  void check(const rocksdb::Status& status) const;
  void check_opening(const rocksdb::Status& status) const;

  const Options options_;
  const std::unique_ptr<Settings> settings_;

  /// Held by whatever changes the store. Taken before db_mutex_.
  std::mutex write_mutex_;
  const std::unique_ptr<SequenceMark> mark_;
  /// Shared by readers, and exclusive to change db_, writable_ or undo_.
  std::shared_mutex db_mutex_;
  std::unique_ptr<rocksdb::DB> db_;
  bool writable_ = false;
  /// What the keys of failed writes held before.
  Changes undo_;
};

}  // namespace hermod::table
