#pragma once

#include "http/exchange.h"

namespace hermod::http {

/// POST /v1/tables/NAME/rows.
void serve_rows(const Exchange& exchange);

}  // namespace hermod::http
