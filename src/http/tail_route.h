#pragma once

#include "http/exchange.h"

namespace hermod::http {

/// GET /v1/tail.
void serve_tail(const Exchange& exchange);

}  // namespace hermod::http
