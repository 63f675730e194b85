#pragma once

#include <optional>
#include <string>

#include "http/client.h"

namespace hermod::app {

struct SqlOptions {
  /// If absent, standard input is a script, or a terminal to open a shell on.
  std::optional<std::string> script;
  /// "table", or one of the server's formats.
  std::string format = "table";
  http::Fields statement_options;
};

/// `hermod sql`. A script stops at its first error. Returns the exit status.
int run_sql(const http::Endpoint& server, const SqlOptions& options);

}  // namespace hermod::app
