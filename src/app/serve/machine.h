#pragma once

#include <cstddef>
#include <filesystem>

namespace hermod::app {

/// What this process may use: the machine's, or less if a cgroup of either version says so.
struct Machine {
  /// `root` holds proc/ and sys/.
  static Machine measure(const std::filesystem::path& root = "/");

  std::size_t memory_bytes = 0;
  std::size_t cores = 0;
};

/// Of this process, now.
std::size_t resident_bytes();
double cpu_seconds();

/// From the usual 1,024 to all that the system allows, for connections and segment files.
void raise_open_file_limit();

}  // namespace hermod::app
