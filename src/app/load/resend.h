#pragma once

#include <string>

#include "http/client.h"

namespace hermod::app {

struct WholeReply {
  int status = 0;
  std::string body;
};

/// Sends a request that is safe to repeat, and again while the server is busy, restarting or out of
/// reach. After two minutes of that, returns the last reply or throws the last failure.
WholeReply send_patiently(http::Client& client, const http::ClientRequest& request);

}  // namespace hermod::app
