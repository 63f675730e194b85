#pragma once

#include <span>
#include <string_view>

namespace hermod::http {

struct ConsoleFile {
  /// `/index.html`, or `/console/DIGEST/NAME`, where DIGEST changes when any file does.
  std::string_view path;
  std::string_view bytes;
};

/// The build generates the definition, from console/app.
std::span<const ConsoleFile> console_files();

}  // namespace hermod::http
