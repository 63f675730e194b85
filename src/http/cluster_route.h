#pragma once

#include "http/backend.h"
#include "http/request.h"
#include "http/response.h"

namespace hermod::http {

/// POST /v1/cluster/METHOD: a call from another node, which shows the cluster's secret and no
/// token.
void serve_cluster_call(Backend& backend, Request& request, Response& response);

}  // namespace hermod::http
