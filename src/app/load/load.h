#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "http/client.h"
#include "ingest/write_options.h"

namespace hermod::app {

struct LoadOptions {
  std::string table;
  /// "-" is standard input.
  std::vector<std::string> files;
  ingest::Settings write_options;
  /// Enough that the server has a body to decode while others travel or wait for the disk.
  std::size_t parallel = 4;
};

/// `hermod load`. Returns the exit status, which is 0 only if every row was accepted.
int load(const http::Endpoint& server, const LoadOptions& options);

}  // namespace hermod::app
