#include "table/segments/segment_files.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "proto/table.pb.h"

namespace hermod::table {

std::string segment_file_name(std::uint64_t id) {
  return fmt::format("{:08}.segment", id);
}

std::string text_file_name(index::TextFileId id) {
  return fmt::format("{:08}.text", id);
}

FileNames files_named_by(const proto::Manifest& manifest) {
  FileNames names;
  for (const auto* segments : {&manifest.segments(), &manifest.history().previous().segments()}) {
    for (const proto::StoredSegment& segment : *segments) {
      names.insert(segment_file_name(segment.id()));
      for (const index::TextFileId id : segment.text_files()) {
        names.insert(text_file_name(id));
      }
    }
  }
  return names;
}

SegmentFiles::SegmentFiles(storage::FileSystem& files, storage::BlockCache& cache,
                           std::string directory, FileNames kept)
    : files_(files), cache_(cache), directory_(std::move(directory)), kept_(std::move(kept)) {}

storage::PagedFilePtr SegmentFiles::open(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (const auto found = open_.find(name); found != open_.end()) {
    if (storage::PagedFilePtr file = found->second.lock()) {
      return file;
    }
  }
  if (files_.kind_of(path_of(name)) == storage::FileSystem::Kind::kMissing) {
    fail(ErrorCode::kDamagedData, "{} is missing. Restore it from a backup, or drop its table",
         path_of(name));
  }
  storage::PagedFilePtr file(new storage::PagedFile(files_.open(path_of(name)), cache_),
                             [self = shared_from_this(), name](storage::PagedFile* closed) mutable {
                               delete closed;
                               std::exchange(self, nullptr)->note_closed(name);
                             });
  open_[name] = file;
  return file;
}

index::SegmentPtr SegmentFiles::open_segment(std::uint64_t id) {
  return std::make_shared<index::Segment>(
      open(segment_file_name(id)),
      [this](index::TextFileId text) { return open(text_file_name(text)); });
}

void SegmentFiles::note_closed(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto found = open_.find(name);
  if (found == open_.end() || !found->second.expired()) {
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
  // If a file is missing, something is damaged, and the others may be what repairs it.
  if (!std::includes(present.begin(), present.end(), kept_.begin(), kept_.end())) {
    return;
  }
  for (const std::string& name : present) {
    if (!kept_.contains(name)) {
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
