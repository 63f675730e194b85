#include "storage/file_system.h"

#include <filesystem>

namespace hermod::storage {

void make_directories(FileSystem& files, const std::string& path) {
  const std::filesystem::path given(path);
  const std::filesystem::path whole = given.has_filename() ? given : given.parent_path();
  const std::string parent = whole.has_parent_path() ? whole.parent_path() : ".";
  if (files.kind_of(path) != FileSystem::Kind::kDirectory) {
    make_directories(files, parent);
    files.make_directory(path);
  } else if (!files.list(path).empty()) {
    return;
  }
  // Also for one that is still empty: whoever made it may have died before this.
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
