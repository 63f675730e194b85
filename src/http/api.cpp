#include "http/api.h"

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "cluster/cluster.h"
#include "http/bulk_route.h"
#include "http/cluster_route.h"
#include "http/console_route.h"
#include "http/elasticsearch.h"
#include "http/otlp_route.h"
#include "http/rows_route.h"
#include "http/sql_route.h"
#include "http/tail_route.h"
#include "metrics/metrics.h"

namespace hermod::http {
namespace {

/// Tells nothing and changes nothing, so it needs no token and answers to any host name.
using PublicHandler = void (*)(Request&, Response&);
/// Needs no token either, but fails until the data is recovered.
using TokenlessHandler = void (*)(Backend&, Request&, Response&);
/// Needs no data, and so works during recovery.
using EarlyHandler = void (*)(const Caller&, Response&);
using DataHandler = void (*)(const Exchange&);

struct Route {
  /// As the Allow header lists them.
  std::string_view methods;
  /// NAME stands for any one segment, and a last `*` for any ending.
  std::string_view path;
  std::variant<PublicHandler, TokenlessHandler, EarlyHandler, DataHandler> handler;
};

void serve_health(Request& /*request*/, Response& response) {
  response.send(200, kTextType, "ok\n");
}

void serve_readiness(Backend& backend, Request& /*request*/, Response& response) {
  if (backend.cluster != nullptr) {
    backend.cluster->check_ready();
  }
  response.send(200, kTextType, "ready\n");
}

void serve_metrics(const Caller& caller, Response& response) {
  caller.scope.require_unlimited("/metrics");
  response.send(200, "text/plain; version=0.0.4; charset=utf-8", metrics::scrape());
}

constexpr std::string_view kGet = "GET, HEAD";
constexpr std::string_view kGetOrSet = "GET, HEAD, POST, PUT";

constexpr Route kConsolePage = {kGet, "/", serve_console_page};

constexpr std::array kRoutes = {
    Route{"GET, HEAD, POST", "/v1/sql", serve_sql},
    Route{"POST", "/v1/tables/NAME/rows", serve_rows},
    Route{"GET", "/v1/tail", serve_tail},
    Route{"POST", "/v1/logs", serve_otlp},
    Route{"POST", "/v1/cluster/*", serve_cluster_call},
    Route{kGet, "/healthz", serve_health},
    Route{kGet, "/readyz", serve_readiness},
    Route{kGet, "/metrics", serve_metrics},
    Route{kGet, "/console/*", serve_console_file},

    Route{"POST, PUT", "/_bulk", serve_bulk},
    Route{"POST, PUT", "/NAME/_bulk", serve_bulk},
    Route{kGet, "/", elasticsearch::serve_version},
    Route{kGet, "/_cluster/health", elasticsearch::serve_health},
    Route{kGet, "/_cat/health", elasticsearch::serve_health},
    Route{kGet, "/_license", elasticsearch::serve_license},
    Route{kGet, "/_xpack", elasticsearch::serve_features},
    Route{kGetOrSet, "/_template/*", elasticsearch::serve_setup},
    Route{kGetOrSet, "/_index_template/*", elasticsearch::serve_setup},
    Route{kGetOrSet, "/_component_template/*", elasticsearch::serve_setup},
    Route{kGetOrSet, "/_ilm/policy/*", elasticsearch::serve_setup},
    Route{kGetOrSet, "/_ingest/pipeline/*", elasticsearch::serve_setup},
    Route{kGetOrSet, "/_data_stream/*", elasticsearch::serve_setup},
    Route{kGetOrSet, "/_alias/*", elasticsearch::serve_setup},
};

bool matches(std::string_view pattern, std::string_view path) {
  constexpr std::string_view kWildcard = "NAME";
  if (pattern.ends_with('*')) {
    return path.starts_with(pattern.substr(0, pattern.size() - 1));
  }
  const std::size_t wildcard = pattern.find(kWildcard);
  if (wildcard == std::string_view::npos) {
    return pattern == path;
  }
  const std::size_t segment_end = path.find('/', wildcard);
  return path.starts_with(pattern.substr(0, wildcard)) && segment_end != std::string_view::npos &&
         path.substr(segment_end) == pattern.substr(wildcard + kWildcard.size());
}

bool allows(const Route& route, std::string_view method) {
  return (method == "GET" || method == "HEAD" || method == "POST" || method == "PUT") &&
         route.methods.find(method) != std::string_view::npos;
}

const Route& route_of(const Request& request) {
  const std::string_view path = request.path();
  if (path == kConsolePage.path && wants_console(request)) {
    return kConsolePage;
  }
  for (const Route& route : kRoutes) {
    if (matches(route.path, path)) {
      return route;
    }
  }
  std::vector<std::string> paths;
  for (const Route& route : kRoutes) {
    paths.emplace_back(route.path);
  }
  fail(ErrorCode::kNotFound, "there is nothing at {}{}", quoted_excerpt(path),
       suggestion_for(path, paths));
}

Backend& require_open(Backend* backend) {
  if (backend == nullptr) {
    fail(ErrorCode::kNotReady, "the server is recovering its data; try again in a moment");
  }
  return *backend;
}

}  // namespace

const Caller& Api::admit(const Request& request, Response& response) const {
  try {
    return gate_.admit(request.head());
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kUnauthenticated) {
      response.add_header("WWW-Authenticate", challenge_for(request.head()));
    }
    throw;
  }
}

void Api::handle(Request& request, Response& response) const {
  const Route& route = route_of(request);
  if (!allows(route, request.method())) {
    response.add_header("Allow", route.methods);
    const Error error(ErrorCode::kBadRequest,
                      fmt::format("{} takes {}", route.path, route.methods));
    response.send(405, kJsonType, json_of(error));
  } else if (const auto* for_anyone = std::get_if<PublicHandler>(&route.handler)) {
    (*for_anyone)(request, response);
  } else if (const auto* once_ready = std::get_if<TokenlessHandler>(&route.handler)) {
    (*once_ready)(require_open(backend_), request, response);
  } else if (const auto* early = std::get_if<EarlyHandler>(&route.handler)) {
    (*early)(admit(request, response), response);
  } else {
    const Caller& caller = admit(request, response);
    std::get<DataHandler>(route.handler)({require_open(backend_), caller, request, response});
  }
}

}  // namespace hermod::http
