#pragma once

#include <string>
#include <string_view>

#include "http/exchange.h"

/// Enough of Elasticsearch for its shippers to start sending: the answers to what they ask first.
namespace hermod::http::elasticsearch {

/// Has the reply carry the header that the official clients insist on, and errors in their form.
void adopt_dialect(Response& response);
int status_of(ErrorCode code);
/// Appends `{"type": ..., "reason": ...}`.
void append_error(ErrorCode code, std::string_view reason, std::string& out);

/// GET /
void serve_version(const Exchange& exchange);
void serve_health(const Exchange& exchange);
void serve_license(const Exchange& exchange);
void serve_features(const Exchange& exchange);
/// Templates, policies, pipelines and aliases. Each is said to exist, and one that is sent is
/// acknowledged and ignored.
void serve_setup(const Exchange& exchange);

}  // namespace hermod::http::elasticsearch
