#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ingest/write_options.h"

namespace hermod::app {

struct BuildOptions {
  std::string ddl_file;
  std::string storage;
  std::string name;
  std::optional<std::uint32_t> part;
  std::optional<std::uint32_t> parts;
  std::optional<std::uint32_t> tier;
  std::string run;
  std::string memory = "1GB";
  /// "-" is standard input.
  std::vector<std::string> files;
  ingest::Settings write_options;
  /// Prints what a job needs to cut the parts, and builds nothing.
  bool describes = false;
};

/// `hermod build`. It throws unless the part is made, of every row.
void build(const BuildOptions& options);

}  // namespace hermod::app
