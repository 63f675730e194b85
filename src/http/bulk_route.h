#pragma once

#include "http/exchange.h"

namespace hermod::http {

/// POST /_bulk and /INDEX/_bulk: Elasticsearch's bulk API. An index is a table.
void serve_bulk(const Exchange& exchange);

}  // namespace hermod::http
