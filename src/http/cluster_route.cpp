#include "http/cluster_route.h"

#include "cluster/cluster.h"
#include "http/body.h"

namespace hermod::http {
namespace {

constexpr BodyLimit kCallLimit = {.bytes = std::size_t{1} << 30,
                                  .subject = "what a statement changes in one shard",
                                  .cure = "split it into several with WHERE"};

/// A node reads the rows of others only after its own. If it gives up, it closes the connection.
constexpr std::chrono::hours kPatienceWithNodes{1};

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
  response.set_patience(kPatienceWithNodes);
  const auto write = [&response](std::string_view frame) {
    if (!response.has_started()) {
      response.start(kProtobufType);
    }
    response.write(frame);
  };
  const std::string last = backend.cluster->answer(method, view_of(body.bytes), write, check);
  if (response.has_started()) {
    response.write(last);
    response.finish();
  } else {
    response.send(200, kProtobufType, last);
  }
}

}  // namespace hermod::http
