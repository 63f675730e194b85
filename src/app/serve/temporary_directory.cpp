#include "app/serve/temporary_directory.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"

namespace hermod::app {

TemporaryDirectory::TemporaryDirectory()
    : path_(std::filesystem::temp_directory_path() / "hermod-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    fail(ErrorCode::kIo, "cannot make {}: {}", path_, std::generic_category().message(errno));
  }
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace hermod::app
