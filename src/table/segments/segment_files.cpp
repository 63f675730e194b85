#include "table/segments/segment_files.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "proto/table.pb.h"
#include "storage/remote/movable_file.h"
#include "storage/remote/remote_reader.h"

namespace hermod::table {

std::string segment_file_name(std::uint64_t id) {
  return fmt::format("{:08}.segment", id);
}

std::string text_file_name(index::TextFileId id) {
  return fmt::format("{:08}.text", id);
}

std::vector<const proto::StoredSegment*> segments_named_by(const proto::Manifest& manifest) {
  std::vector<const proto::StoredSegment*> named;
  for (const auto* segments : {&manifest.segments(), &manifest.history().previous().segments()}) {
    named.insert(named.end(), segments->pointer_begin(), segments->pointer_end());
  }
  return named;
}

FileNames files_named_by(const proto::StoredSegment& segment) {
  FileNames names = {segment_file_name(segment.id())};
  for (const index::TextFileId id : segment.text_files()) {
    names.insert(text_file_name(id));
  }
  return names;
}

FileNames files_named_by(const proto::Manifest& manifest) {
  FileNames names;
  for (const proto::StoredSegment* segment : segments_named_by(manifest)) {
    names.merge(files_named_by(*segment));
  }
  return names;
}

FileNames local_files_named_by(const proto::Manifest& manifest) {
  FileNames names = files_named_by(manifest);
  for (const auto& [name, copy] : remote_copies_in(manifest.remote())) {
    names.erase(name);
  }
  return names;
}

RemoteCopies remote_copies_in(const proto::RemoteState& state) {
  RemoteCopies copies;
  for (const proto::RemoteFile& file : state.files()) {
    if (!file.is_local()) {
      copies.emplace_hint(copies.end(), file.name(), RemoteCopy{file.key(), file.bytes()});
    }
  }
  return copies;
}

SegmentFiles::SegmentFiles(storage::FileSystem& files, storage::BlockCache& cache,
                           storage::RemoteReader* remote, std::string directory,
                           const proto::Manifest& manifest)
    : files_(files),
      cache_(cache),
      remote_(remote),
      directory_(std::move(directory)),
      kept_(files_named_by(manifest)),
      remote_copies_(remote_copies_in(manifest.remote())) {}

storage::PagedFilePtr SegmentFiles::open(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (const auto found = open_.find(name); found != open_.end()) {
    if (storage::PagedFilePtr file = found->second.pages.lock()) {
      return file;
    }
  }
  OpenFile entry;
  storage::PagedFilePtr file(new storage::PagedFile(open_bytes(name, entry), cache_),
                             [self = shared_from_this(), name](storage::PagedFile* closed) mutable {
                               delete closed;
                               std::exchange(self, nullptr)->note_closed(name);
                             });
  entry.pages = file;
  open_[name] = std::move(entry);
  return file;
}

std::shared_ptr<const storage::ReadableFile> SegmentFiles::open_bytes(const std::string& name,
                                                                      OpenFile& entry) {
  if (const auto copy = remote_copies_.find(name); copy != remote_copies_.end()) {
    if (remote_ == nullptr) {
      fail(ErrorCode::kUnavailable,
           "{} has been offloaded, and the server has no storage. Start it with its --storage",
           copy->second.key);
    }
    return remote_->open(copy->second.key, copy->second.bytes);
  }
  if (remote_ == nullptr) {
    return open_local_copy(name);
  }
  const auto movable = std::make_shared<storage::MovableFile>(open_local_copy(name));
  entry.bytes = movable;
  return movable;
}

std::shared_ptr<const storage::ReadableFile> SegmentFiles::open_local_copy(
    const std::string& name) {
  if (files_.kind_of(path_of(name)) == storage::FileSystem::Kind::kMissing) {
    fail(ErrorCode::kDamagedData, "{} is missing. Restore it from a backup, or drop its table",
         path_of(name));
  }
  return files_.open(path_of(name));
}

bool SegmentFiles::is_open(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return open_.contains(name);
}

bool SegmentFiles::is_remote(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return remote_copies_.contains(name);
}

void SegmentFiles::set_remote_copies(RemoteCopies copies) {
  const std::lock_guard lock(mutex_);
  for (const auto& [name, copy] : copies) {
    if (!remote_copies_.contains(name)) {
      move_to_storage(name, copy);
    }
  }
  remote_copies_ = std::move(copies);
}

void SegmentFiles::move_to_storage(const std::string& name, const RemoteCopy& copy) {
  try {
    remote_->keep_tail(copy.key, *files_.open(path_of(name)));
  } catch (const Error& error) {
    log::warn("opening an offloaded file will need the storage: {}", error.what());
  }
  if (const auto found = open_.find(name); found != open_.end()) {
    if (const std::shared_ptr<storage::MovableFile> bytes = found->second.bytes.lock()) {
      bytes->move_to(remote_->open(copy.key, copy.bytes));
    }
  }
  remove(name);
}

index::SegmentPtr SegmentFiles::open_segment(std::uint64_t id) {
  return std::make_shared<index::Segment>(
      open(segment_file_name(id)),
      [this](index::TextFileId text) { return open(text_file_name(text)); });
}

void SegmentFiles::note_closed(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto found = open_.find(name);
  if (found == open_.end() || !found->second.pages.expired()) {
    return;
  }
  open_.erase(found);
  if (!kept_.contains(name)) {
    remove(name);
  }
}

void SegmentFiles::keep(const FileNames& names) {
  const std::lock_guard lock(mutex_);
  kept_.insert(names.begin(), names.end());
}

void SegmentFiles::keep_only(FileNames names) {
  const std::lock_guard lock(mutex_);
  for (const std::string& name : kept_) {
    if (!names.contains(name) && !open_.contains(name)) {
      remove(name);
    }
  }
  kept_ = std::move(names);
}

void SegmentFiles::remove_strays() {
  if (files_.kind_of(directory_) == storage::FileSystem::Kind::kMissing) {
    return;
  }
  const std::vector<std::string> present = files_.list(directory_);
  const std::lock_guard lock(mutex_);
  FileNames local = kept_;
  std::erase_if(local, [&](const std::string& name) { return remote_copies_.contains(name); });
  // If a file is missing, something is damaged, and the others may be what repairs it.
  if (!std::includes(present.begin(), present.end(), local.begin(), local.end())) {
    return;
  }
  for (const std::string& name : present) {
    if (!local.contains(name)) {
      remove(name);
    }
  }
}

bool SegmentFiles::has_no_obsolete_files() {
  const std::lock_guard lock(mutex_);
  return std::all_of(open_.begin(), open_.end(),
                     [&](const auto& file) { return kept_.contains(file.first); });
}

void SegmentFiles::remove(const std::string& name) {
  try {
    files_.remove(path_of(name));
  } catch (const Error& error) {
    log::warn("an obsolete file stays until its table is next opened: {}", error.what());
  }
}

std::unique_ptr<storage::WritableFile> SegmentFiles::create(const std::string& name) {
  if (!has_directory_) {
    files_.make_directory(directory_);
    files_.sync_directory(directory_.substr(0, directory_.rfind('/')));
    has_directory_ = true;
  }
  return files_.create(path_of(name));
}

void SegmentFiles::sync_directory() {
  files_.sync_directory(directory_);
}

NewFile::~NewFile() {
  if (writer_ != nullptr) {
    writer_.reset();
    directory_.remove(name_);
  }
}

void NewFile::append(std::string_view bytes) {
  if (writer_ == nullptr) {
    writer_ = directory_.create(name_);
  }
  writer_->append(bytes);
}

storage::PagedFilePtr NewFile::finish() {
  if (writer_ == nullptr) {
    return nullptr;
  }
  writer_->sync();
  storage::PagedFilePtr file = directory_.open(name_);
  writer_.reset();
  return file;
}

}  // namespace hermod::table
