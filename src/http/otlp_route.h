#pragma once

#include "http/exchange.h"

namespace hermod::http {

/// POST /v1/logs: OTLP/HTTP, as Protobuf or JSON.
void serve_otlp(const Exchange& exchange);

}  // namespace hermod::http
