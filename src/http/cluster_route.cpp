#include "http/cluster_route.h"

#include "cluster/cluster.h"
#include "http/body.h"

namespace hermod::http {
namespace {

constexpr BodyLimit kCallLimit = {.bytes = std::size_t{1} << 30,
                                  .subject = "what a statement changes in one shard",
                                  .cure = "split it into several with WHERE"};

std::string_view secret_of(const Request& request) {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view header = request.header("authorization").value_or("");
  return header.starts_with(kScheme) ? header.substr(kScheme.size()) : "";
}

}  // namespace

void serve_cluster_call(Backend& backend, Request& request, Response& response) {
  if (backend.cluster == nullptr) {
    fail(ErrorCode::kNotFound, "this server is no node of a cluster");
  }
  backend.cluster->authenticate(secret_of(request));
  const Body body = read_body(request, kCallLimit, backend.statement_memory);
  const auto check = [&request] {
    if (request.client_has_gone()) {
      fail(ErrorCode::kCancelled, "the calling node has given up");
    }
  };
  const std::string_view method = request.path().substr(request.path().rfind('/') + 1);
  response.send(200, "application/x-protobuf",
                backend.cluster->answer(method, view_of(body.bytes), check));
}

}  // namespace hermod::http
