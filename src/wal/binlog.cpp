#include "wal/binlog.h"

#include <algorithm>
#include <chrono>
#include <vector>

#include "base/log.h"
#include "metrics/metrics.h"
#include "wal/log_files.h"

namespace hermod::wal {
namespace {

/// Up to here, copying a payload costs less than a second system call.
constexpr std::size_t kJoinedPayloadBytes = 16 << 10;

void write_frame(storage::WritableFile& writer, const Frame& frame, std::uint64_t payload_hash) {
  Bytes start = frame_start(frame, payload_hash);
  if (frame.payload.size() <= kJoinedPayloadBytes) {
    start.append(frame.payload);
    writer.append(view_of(start));
    return;
  }
  writer.append(view_of(start));
  writer.append(frame.payload);
}

std::optional<Error> try_sync(storage::WritableFile& writer) {
  const auto began = std::chrono::steady_clock::now();
  try {
    writer.sync();
  } catch (const Error& error) {
    return error;
  }
  metrics::observe_binlog_sync(std::chrono::steady_clock::now() - began);
  return std::nullopt;
}

}  // namespace

Ticket::Fate Ticket::fate() const {
  if (file_ == nullptr) {
    return Fate::kSynced;
  }
  // Read first: once it is set, `synced` is final.
  const bool failed = file_->failed;
  if (end_ <= file_->synced) {
    return Fate::kSynced;
  }
  return failed ? Fate::kFailed : Fate::kUndecided;
}

Binlog::Binlog(storage::FileSystem& files, std::string directory, std::uint64_t file_bytes)
    : files_(files), directory_(std::move(directory)), file_bytes_(file_bytes) {}

void Binlog::recover(Position known_synced, const Replayer& replay) {
  first_ = synced_ = known_synced;
  for (const FoundFile& found : find_files(files_, directory_)) {
    if (!found.next) {
      // A killed process leaves whole records that were never synced, and they are about to be
      // seen. A truncation syncs the file, even one to its own size.
      files_.truncate(found.path, files_.open(found.path)->size());
    }
    const auto file = log_files_.emplace_back(std::make_shared<LogFile>(found.path, found.start));
    first_ = log_files_.front()->start;
    file->end = read_frames(files_, found, known_synced, [&](const Frame& frame) {
      file->synced = frame.end();
      replay(Ticket(file, frame.position, frame.end()), frame);
    });
    synced_ = file->end;
  }
  if (!log_files_.empty()) {
    const LogFile& last = *log_files_.back();
    if (const auto torn = files_.open(last.path)->size() - (last.end - last.start); torn > 0) {
      log::warn("{} ends in {} bytes of an unfinished write, which are cut off", last.path, torn);
      needs_cut_ = true;
      cut_failed_records();
    }
  }
}

Ticket Binlog::append(std::string_view header, const Payload& payload, const Ticket& after) {
  Lock lock(mutex_);
  end_file_if_full(lock);
  if (after.fate() == Ticket::Fate::kFailed) {
    throw Error(*after.file_->failure);
  }
  if (writer_ == nullptr) {
    start_file();
  }
  const std::shared_ptr<LogFile>& file = log_files_.back();
  const Frame frame{.position = file->end,
                    .synced = file->synced,
                    .header = header,
                    .payload = view_of(payload.bytes)};
  try {
    write_frame(*writer_, frame, payload.hash);
  } catch (const Error& error) {
    fail_unsynced(error);
    throw;
  }
  file->end = frame.end();
  ++file->appended_records;
  return {file, frame.position, frame.end()};
}

void Binlog::await(const Ticket& ticket) {
  Lock lock(mutex_);
  while (ticket.fate() == Ticket::Fate::kUndecided) {
    sync_or_wait(lock);
  }
}

void Binlog::sync(const Ticket& ticket) {
  await(ticket);
  if (ticket.fate() == Ticket::Fate::kFailed) {
    throw Error(*ticket.file_->failure);
  }
}

void Binlog::sync_or_wait(Lock& lock) {
  if (syncing_) {
    sync_ended_.wait(lock);
    return;
  }
  const std::shared_ptr<LogFile> file = log_files_.back();
  const std::shared_ptr<storage::WritableFile> writer = writer_;
  const Position target = file->end;
  syncing_ = true;
  lock.unlock();
  const std::optional<Error> failure = try_sync(*writer);
  lock.lock();
  syncing_ = false;
  sync_ended_.notify_all();
  if (file->failed) {
    return;
  }
  if (failure) {
    fail_unsynced(*failure);
    return;
  }
  synced_ = target;
  file->synced = target;
}

void Binlog::end_file_if_full(Lock& lock) {
  const auto is_full = [this](const LogFile& file) {
    return file.end - file.start >= file_bytes_ || file.appended_records >= kMaxRecordsPerFile;
  };
  while (writer_ != nullptr && is_full(*log_files_.back())) {
    if (log_files_.back()->end == synced_) {
      writer_.reset();
    } else {
      sync_or_wait(lock);
    }
  }
}

void Binlog::start_file() {
  cut_failed_records();
  writer_.reset();
  auto file = std::make_shared<LogFile>(file_path(directory_, synced_), synced_);
  std::unique_ptr<storage::WritableFile> writer = files_.create(file->path);
  files_.sync_directory(directory_);
  if (!log_files_.empty() && log_files_.back()->start == file->start) {
    log_files_.pop_back();
  }
  log_files_.push_back(std::move(file));
  writer_ = std::move(writer);
}

void Binlog::fail_unsynced(const Error& error) {
  writer_.reset();
  needs_cut_ = true;
  try {
    cut_failed_records();
  } catch (const Error& cut_error) {
    log::error("the binlog takes no record until this works: {}", cut_error.what());
  }
  LogFile& file = *log_files_.back();
  file.failure = error;
  file.failed = true;
}

void Binlog::cut_failed_records() {
  if (needs_cut_) {
    LogFile& file = *log_files_.back();
    files_.truncate(file.path, file.synced - file.start);
    file.end = file.synced;
    needs_cut_ = false;
  }
}

std::shared_ptr<LogFile> Binlog::oldest_if_unused() {
  const Lock lock(mutex_);
  cut_failed_records();
  if (log_files_.empty() || log_files_.front().use_count() > 1) {
    return nullptr;
  }
  if (log_files_.size() == 1) {
    if (log_files_.front()->start == synced_ || log_files_.front()->end != synced_) {
      return nullptr;
    }
    start_file();
  }
  return log_files_.front();
}

void Binlog::trim() {
  const Lock trimming(trim_mutex_);
  while (const std::shared_ptr<LogFile> oldest = oldest_if_unused()) {
    // One at a time, so that a power cut leaves no gap between files.
    files_.remove(oldest->path);
    files_.sync_directory(directory_);
    const Lock lock(mutex_);
    log_files_.pop_front();
    first_ = log_files_.front()->start;
  }
}

Ticket Binlog::hold_all() {
  const Lock trimming(trim_mutex_);
  const Lock lock(mutex_);
  // An empty last file may be replaced, but then there is nothing to hold.
  return {log_files_.empty() ? nullptr : log_files_.front(), first_, synced_};
}

void Binlog::copy(const Ticket& held, const std::string& directory) {
  for (const FoundFile& found : find_files(files_, directory_)) {
    if (found.start < held.start() || found.start >= held.end()) {
      continue;
    }
    Bytes content(std::min(found.next.value_or(held.end()), held.end()) - found.start);
    files_.open(found.path)->read(0, content);
    const auto writer = files_.create(file_path(directory, found.start));
    writer->append(view_of(content));
    writer->sync();
  }
  files_.sync_directory(directory);
}

}  // namespace hermod::wal
