#pragma once

#include "http/exchange.h"

namespace hermod::http {

/// GET and POST /v1/sql.
void serve_sql(const Exchange& exchange);

}  // namespace hermod::http
