#include "http/api.h"

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "http/rows_route.h"
#include "http/sql_route.h"
#include "metrics/metrics.h"

namespace hermod::http {
namespace {

/// Needs no data, and so works during recovery.
using EarlyHandler = void (*)(Response&);
using DataHandler = void (*)(Backend&, Request&, Response&);

enum class Audience {
  /// Tells nothing and changes nothing, and is asked for by probes under any name.
  kAnyone,
  kTrusted,
};

struct Route {
  /// As the Allow header lists them.
  std::string_view methods;
  /// NAME stands for any one segment.
  std::string_view path;
  Audience audience;
  std::variant<EarlyHandler, DataHandler> handler;
};

void serve_health(Response& response) {
  response.send(200, kTextType, "ok\n");
}

void serve_readiness(Backend&, Request&, Response& response) {
  response.send(200, kTextType, "ready\n");
}

void serve_metrics(Response& response) {
  response.send(200, "text/plain; version=0.0.4; charset=utf-8", metrics::scrape());
}

void serve_greeting(Response& response) {
  response.send(200, kTextType, "Hermod is running. Try /v1/sql?q=SHOW+TABLES\n");
}

constexpr std::array kRoutes = {
    Route{"GET, HEAD, POST", "/v1/sql", Audience::kTrusted, serve_sql},
    Route{"POST", "/v1/tables/NAME/rows", Audience::kTrusted, serve_rows},
    Route{"GET, HEAD", "/healthz", Audience::kAnyone, serve_health},
    Route{"GET, HEAD", "/readyz", Audience::kAnyone, serve_readiness},
    Route{"GET, HEAD", "/metrics", Audience::kTrusted, serve_metrics},
    Route{"GET, HEAD", "/", Audience::kAnyone, serve_greeting},
};

bool matches(std::string_view pattern, std::string_view path) {
  constexpr std::string_view kWildcard = "NAME";
  const std::size_t wildcard = pattern.find(kWildcard);
  if (wildcard == std::string_view::npos) {
    return pattern == path;
  }
  const std::size_t segment_end = path.find('/', wildcard);
  return path.starts_with(pattern.substr(0, wildcard)) && segment_end != std::string_view::npos &&
         path.substr(segment_end) == pattern.substr(wildcard + kWildcard.size());
}

bool allows(const Route& route, std::string_view method) {
  return (method == "GET" || method == "HEAD" || method == "POST") &&
         route.methods.find(method) != std::string_view::npos;
}

const Route& route_of(std::string_view path) {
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

}  // namespace

void Api::handle(Request& request, Response& response) const {
  const Route& route = route_of(request.path());
  if (route.audience == Audience::kTrusted) {
    guard_.check(request.head());
  }
  if (!allows(route, request.method())) {
    response.add_header("Allow", route.methods);
    const Error error(ErrorCode::kBadRequest,
                      fmt::format("{} takes {}", route.path, route.methods));
    response.send(405, kJsonType, json_of(error));
  } else if (const auto* early = std::get_if<EarlyHandler>(&route.handler)) {
    (*early)(response);
  } else if (Backend* backend = backend_) {
    std::get<DataHandler>(route.handler)(*backend, request, response);
  } else {
    fail(ErrorCode::kNotReady, "the server is recovering its data; try again in a moment");
  }
}

}  // namespace hermod::http
