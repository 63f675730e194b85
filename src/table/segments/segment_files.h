#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "index/segment.h"
#include "storage/file_system.h"
#include "storage/paged_file.h"

namespace hermod::proto {
class Manifest;
class RemoteState;
class StoredSegment;
}  // namespace hermod::proto

namespace hermod::storage {
class MovableFile;
class RemoteReader;
}  // namespace hermod::storage

namespace hermod::table {

using FileNames = std::set<std::string>;

std::string segment_file_name(std::uint64_t id);
std::string text_file_name(index::TextFileId id);
/// With those of the generation before.
std::vector<const proto::StoredSegment*> segments_named_by(const proto::Manifest& manifest);
FileNames files_named_by(const proto::StoredSegment& segment);
FileNames files_named_by(const proto::Manifest& manifest);
/// Without those that lie only in storage.
FileNames local_files_named_by(const proto::Manifest& manifest);

struct RemoteCopy {
  std::string key;
  std::uint64_t bytes = 0;
};

/// The files that lie only in storage, by name.
using RemoteCopies = std::map<std::string, RemoteCopy>;

RemoteCopies remote_copies_in(const proto::RemoteState& state);

/// The files of one table, in its directory or in storage. A local file stays while the catalog may
/// name it or a segment has it open, and goes as soon as neither holds. Any thread may call.
class SegmentFiles : public std::enable_shared_from_this<SegmentFiles> {
 public:
  /// `remote` is null if the server has no storage.
  SegmentFiles(storage::FileSystem& files, storage::BlockCache& cache,
               storage::RemoteReader* remote, std::string directory,
               const proto::Manifest& manifest);

  storage::PagedFilePtr open(const std::string& name);
  index::SegmentPtr open_segment(std::uint64_t id);
  bool is_open(const std::string& name);
  bool is_remote(const std::string& name);
  /// The bytes of a local file that the caller holds open.
  std::shared_ptr<const storage::ReadableFile> open_local_copy(const std::string& name);
  /// From now on these are read from storage, even by whoever has them open, and their local
  /// copies go. Their cached pages stay good.
  void set_remote_copies(RemoteCopies copies);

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

  struct OpenFile {
    std::weak_ptr<const storage::PagedFile> pages;
    /// If it is local and may be offloaded.
    std::weak_ptr<storage::MovableFile> bytes;
  };

  std::string path_of(const std::string& name) const { return directory_ + "/" + name; }
  std::unique_ptr<storage::WritableFile> create(const std::string& name);
  std::shared_ptr<const storage::ReadableFile> open_bytes(const std::string& name, OpenFile& entry);
  void move_to_storage(const std::string& name, const RemoteCopy& copy);
  void note_closed(const std::string& name);
  void remove(const std::string& name);

  storage::FileSystem& files_;
  storage::BlockCache& cache_;
  storage::RemoteReader* const remote_;
  const std::string directory_;
  std::atomic<bool> has_directory_ = false;

  std::mutex mutex_;
  FileNames kept_;
  RemoteCopies remote_copies_;
  std::map<std::string, OpenFile> open_;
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
