#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "storage/file_system.h"

namespace hermod::storage {

/// A temporary file, such as a sort's run: written once, then read. It is never synced, and is
/// removed when it and its reader are gone. Appends are not buffered. One thread at a time.
class ScratchFile final : public ByteSink {
 public:
  ScratchFile(FileSystem& files, const std::string& path);

  void append(std::string_view bytes) override;
  /// Ends the writing and frees the descriptor. The result may outlive this object.
  std::shared_ptr<const ReadableFile> finish();

 private:
  struct Name;

  std::shared_ptr<Name> name_;
  std::unique_ptr<WritableFile> writer_;
};

/// Where temporary files go. Any thread may call.
class ScratchDirectory {
 public:
  /// Makes the directory, or removes what an earlier process left in it.
  ScratchDirectory(FileSystem& files, std::string path);

  const std::string& path() const { return path_; }
  std::unique_ptr<ScratchFile> create();

 private:
  FileSystem& files_;
  const std::string path_;
  std::atomic<std::uint64_t> next_number_ = 0;
};

}  // namespace hermod::storage
