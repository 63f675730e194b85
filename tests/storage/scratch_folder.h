#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/error.h"

namespace hermod::storage {

/// A new directory that goes with the test.
struct ScratchFolder {
  ScratchFolder() { HERMOD_CHECK(::mkdtemp(path.data()) != nullptr); }
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  std::string path = std::filesystem::temp_directory_path() / "hermod-test-XXXXXX";
};

}  // namespace hermod::storage
