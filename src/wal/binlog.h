#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "storage/file_system.h"
#include "wal/frame.h"

namespace hermod::wal {

/// A start opens every table that the log names, flushed or not, so their number must be bounded.
inline constexpr std::size_t kMaxRecordsPerFile = 8192;

/// One file of the log. A failure ends a file, so the file knows the fate of each of its records.
struct LogFile {
  LogFile(std::string file_path, Position first)
      : path(std::move(file_path)), start(first), end(first), synced(first) {}

  const std::string path;
  const Position start;
  Position end;
  std::size_t appended_records = 0;
  std::atomic<Position> synced;
  /// Set after `failure`. Nothing past `synced` will ever be synced.
  std::atomic<bool> failed = false;
  std::optional<Error> failure;
};

/// Stands for a record, and keeps it and all later ones from being trimmed.
class Ticket {
 public:
  enum class Fate { kUndecided, kSynced, kFailed };

  /// Stands for no record, and counts as synced.
  Ticket() = default;

  explicit operator bool() const { return file_ != nullptr; }
  Position start() const { return start_; }
  Position end() const { return end_; }
  Fate fate() const;

 private:
  friend class Binlog;

  Ticket(std::shared_ptr<LogFile> file, Position start, Position end)
      : file_(std::move(file)), start_(start), end_(end) {}

  std::shared_ptr<LogFile> file_;
  Position start_ = 0;
  Position end_ = 0;
};

/// A node's log of records. A failed append or sync fails every record not yet synced, and they
/// are cut off before another is accepted. Any thread may call.
class Binlog {
 public:
  using Replayer = std::function<void(const Ticket&, const Frame&)>;

  /// The directory must exist. A file ends with the record that takes it past `file_bytes`.
  Binlog(storage::FileSystem& files, std::string directory, std::uint64_t file_bytes);

  /// Call once, before all else. Replays every record, cuts off a torn tail and syncs the rest.
  /// Needs no free space. `known_synced` is a position that the log is known to have reached.
  void recover(Position known_synced, const Replayer& replay);

  /// Fails, as `after` did, if that record has failed: the new one may depend on it.
  Ticket append(std::string_view header, const Payload& payload, const Ticket& after = {});
  /// Returns when the record is durable, or throws why it is not. Callers share their syncs.
  void sync(const Ticket& ticket);
  /// The same, but leaves it to the ticket to tell the record's fate.
  void await(const Ticket& ticket);

  /// Removes the files before the oldest that a ticket holds. With no ticket left, the log is one
  /// empty file.
  void trim();
  /// A ticket for all that is synced now.
  Ticket hold_all();
  /// Durably copies what a ticket from hold_all() covers.
  void copy(const Ticket& held, const std::string& directory);

  Position synced_position() const { return synced_; }
  /// What a restart would read.
  std::uint64_t bytes() const { return synced_ - first_; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void sync_or_wait(Lock& lock);
  void end_file_if_full(Lock& lock);
  void start_file();
  void fail_unsynced(const Error& error);
  void cut_failed_records();
  std::shared_ptr<LogFile> oldest_if_unused();

  storage::FileSystem& files_;
  const std::string directory_;
  const std::uint64_t file_bytes_;

  /// Taken before mutex_, and held while files are removed, which appends need not wait for.
  std::mutex trim_mutex_;
  std::mutex mutex_;
  std::condition_variable sync_ended_;
  std::deque<std::shared_ptr<LogFile>> log_files_;
  /// Of the last file. Null if the next record starts a file.
  std::shared_ptr<storage::WritableFile> writer_;
  bool syncing_ = false;
  bool needs_cut_ = false;
  std::atomic<Position> first_ = 0;
  std::atomic<Position> synced_ = 0;
};

}  // namespace hermod::wal
