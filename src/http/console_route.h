#pragma once

#include "http/request.h"
#include "http/response.h"

namespace hermod::http {

// The web console's files hold no data, and so need neither a token nor a recovered server.

/// Whether the client is a browser.
bool wants_console(const Request& request);

/// GET /
void serve_console_page(Request& request, Response& response);

/// GET /console/...
void serve_console_file(Request& request, Response& response);

}  // namespace hermod::http
