#pragma once

#include <string>

#include "http/client.h"

namespace hermod::app {

struct TailOptions {
  std::string table;
  /// A condition, as after WHERE.
  std::string where;
  /// "ndjson" or "text". By default, text on a terminal.
  std::string format;
};

/// `hermod tail`: prints a table's new rows until it is interrupted. Throws if the stream ends.
[[noreturn]] void tail(const http::Endpoint& server, const TailOptions& options);

}  // namespace hermod::app
