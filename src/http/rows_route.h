#pragma once

#include "http/backend.h"
#include "http/request.h"
#include "http/response.h"

namespace hermod::http {

/// POST /v1/tables/NAME/rows.
void serve_rows(Backend& backend, Request& request, Response& response);

}  // namespace hermod::http
