#include "http/elasticsearch.h"

#include "base/conversion.h"
#include "http/body.h"

namespace hermod::http::elasticsearch {
namespace {

/// Filebeat's template has about 1 MB.
constexpr BodyLimit kSetupLimit = {
    .bytes = 16 << 20, .subject = "a template", .cure = "turn the shipper's templates off"};

/// Shippers tell by these names what to drop and what to send again.
std::string_view exception_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalidValue:
      return "document_parsing_exception";
    case ErrorCode::kAlreadyExists:
      return "version_conflict_engine_exception";
    case ErrorCode::kForbidden:
      return "security_exception";
    case ErrorCode::kOverloaded:
      return "es_rejected_execution_exception";
    default:
      return http_status_of(code) < 500 ? "illegal_argument_exception" : "exception";
  }
}

ErrorReply error_reply(const Error& error) {
  ErrorReply reply = {.status = status_of(error.code()), .body = R"({"error":)"};
  append_error(error.code(), error.what(), reply.body);
  reply.body += fmt::format(",\"status\":{}}}\n", reply.status);
  return reply;
}

void send(const Exchange& exchange, std::string_view json) {
  adopt_dialect(exchange.response);
  exchange.response.send(200, kJsonType, fmt::format("{}\n", json));
}

}  // namespace

void adopt_dialect(Response& response) {
  response.add_header("X-Elastic-Product", "Elasticsearch");
  response.spell_errors_with(error_reply);
}

int status_of(ErrorCode code) {
  if (code == ErrorCode::kAlreadyExists) {
    return 409;
  }
  // As Elasticsearch does, so that shippers keep their rows until there is room.
  return code == ErrorCode::kDiskFull ? 429 : http_status_of(code);
}

void append_error(ErrorCode code, std::string_view reason, std::string& out) {
  out += fmt::format(R"({{"type":"{}","reason":)", exception_of(code));
  append_json_string(reason, out);
  out += '}';
}

void serve_version(const Exchange& exchange) {
  std::string json =
      R"({"name":"hermod","cluster_name":"hermod","cluster_uuid":"hermod","version":{"number":)";
  append_json_string(exchange.backend.elasticsearch_version, json);
  exchange.response.add_header("Vary", "Accept");
  send(exchange, json + R"(,"build_flavor":"default"},"tagline":"You Know, for Search"})");
}

void serve_health(const Exchange& exchange) {
  send(exchange, R"({"cluster_name":"hermod","status":"green","timed_out":false})");
}

void serve_license(const Exchange& exchange) {
  send(exchange, R"({"license":{"uid":"hermod","type":"basic","status":"active"}})");
}

void serve_features(const Exchange& exchange) {
  send(exchange, R"({"license":{"uid":"hermod","type":"basic","mode":"basic","status":"active"},)"
                 R"("features":{"ilm":{"available":false,"enabled":false}}})");
}

void serve_setup(const Exchange& exchange) {
  read_body(exchange.request, kSetupLimit, exchange.backend.statement_memory);
  send(exchange, exchange.request.method() == "GET" ? "{}" : R"({"acknowledged":true})");
}

}  // namespace hermod::http::elasticsearch
