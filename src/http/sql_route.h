#pragma once

#include "http/backend.h"
#include "http/request.h"
#include "http/response.h"

namespace hermod::http {

/// GET and POST /v1/sql.
void serve_sql(Backend& backend, Request& request, Response& response);

}  // namespace hermod::http
