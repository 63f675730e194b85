#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "index/segment.h"
#include "storage/file_system.h"
#include "storage/paged_file.h"

namespace hermod::proto {
class Manifest;
}  // namespace hermod::proto

namespace hermod::table {

using FileNames = std::set<std::string>;

std::string segment_file_name(std::uint64_t id);
std::string text_file_name(index::TextFileId id);
FileNames files_named_by(const proto::Manifest& manifest);

/// The directory of one table. A file stays while the catalog may name it or a segment has it
/// open, and goes as soon as neither holds. Any thread may call.
class SegmentFiles : public std::enable_shared_from_this<SegmentFiles> {
 public:
  SegmentFiles(storage::FileSystem& files, storage::BlockCache& cache, std::string directory,
               FileNames kept);

  storage::PagedFilePtr open(const std::string& name);
  index::SegmentPtr open_segment(std::uint64_t id);

  /// Adds to the files that the catalog may name.
  void keep(const FileNames& names);
  void keep_only(FileNames names);
  /// Removes what a crash left. Call before any file is made.
  void remove_strays();
  /// Whether every open file is one that is kept.
  bool has_no_obsolete_files();

  /// Makes the names of new files durable.
  void sync_directory();

 private:
  friend class NewFile;

  std::string path_of(const std::string& name) const { return directory_ + "/" + name; }
  std::unique_ptr<storage::WritableFile> create(const std::string& name);
  void note_closed(const std::string& name);
  void remove(const std::string& name);

  storage::FileSystem& files_;
  storage::BlockCache& cache_;
  const std::string directory_;
  std::atomic<bool> has_directory_ = false;

  std::mutex mutex_;
  FileNames kept_;
  std::map<std::string, std::weak_ptr<const storage::PagedFile>> open_;
};

/// A file being written, which is made at its first byte and removed unless it is finished.
class NewFile final : public storage::ByteSink {
 public:
  NewFile(SegmentFiles& directory, std::string name)
      : directory_(directory), name_(std::move(name)) {}
  ~NewFile() override;

  void append(std::string_view bytes) override;
  /// Syncs and opens it; null if it got no byte. It goes with the result, unless it is kept.
  storage::PagedFilePtr finish();

 private:
  SegmentFiles& directory_;
  const std::string name_;
  std::unique_ptr<storage::WritableFile> writer_;
};

}  // namespace hermod::table
