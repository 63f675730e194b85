#include "storage/file_system.h"

#include <filesystem>

namespace hermod::storage {

void make_directories(FileSystem& files, const std::string& path) {
  const std::filesystem::path whole(path);
  const std::string parent = whole.has_parent_path() ? whole.parent_path() : ".";
  // Whoever made one that is still empty may have died before syncing its name.
  if (files.kind_of(path) == FileSystem::Kind::kDirectory &&
      (parent == path || !files.list(path).empty())) {
    return;
  }
  make_directories(files, parent);
  files.make_directory(path);
  files.sync_directory(parent);
}

void remove_tree(FileSystem& files, const std::string& path) {
  if (files.kind_of(path) == FileSystem::Kind::kDirectory) {
    for (const std::string& name : files.list(path)) {
      remove_tree(files, path + "/" + name);
    }
  }
  files.remove(path);
}

}  // namespace hermod::storage
