#include "storage/scratch.h"

#include "base/error.h"
#include "base/log.h"

namespace hermod::storage {

struct ScratchFile::Name {
  Name(FileSystem& file_system, std::string file_path)
      : files(file_system), path(std::move(file_path)) {}

  ~Name() {
    try {
      files.remove(path);
    } catch (const Error& error) {
      log::warn("a temporary file stays until the next start: {}", error.what());
    }
  }

  FileSystem& files;
  const std::string path;
  std::shared_ptr<const ReadableFile> reader;
};

ScratchFile::ScratchFile(FileSystem& files, const std::string& path)
    : name_(std::make_shared<Name>(files, path)), writer_(files.create(path)) {}

void ScratchFile::append(std::string_view bytes) {
  writer_->append(bytes);
}

std::shared_ptr<const ReadableFile> ScratchFile::finish() {
  writer_.reset();
  name_->reader = name_->files.open(name_->path);
  return {name_, name_->reader.get()};
}

ScratchDirectory::ScratchDirectory(FileSystem& files, std::string path)
    : files_(files), path_(std::move(path)) {
  make_directories(files_, path_);
  for (const std::string& name : files_.list(path_)) {
    remove_tree(files_, path_ + "/" + name);
  }
}

std::unique_ptr<ScratchFile> ScratchDirectory::create() {
  return std::make_unique<ScratchFile>(files_, fmt::format("{}/{}", path_, next_number_++));
}

}  // namespace hermod::storage
