#include "http/rows_route.h"

#include <string>
#include <utility>

#include "base/conversion.h"
#include "base/error.h"
#include "http/body.h"
#include "http/url.h"
#include "ingest/write.h"

namespace hermod::http {
namespace {

/// Each key is stored for a day.
constexpr std::size_t kMaxIdempotencyKeyBytes = 256;

std::string table_of(std::string_view path) {
  path = path.substr(0, path.rfind('/'));
  return percent_decode(path.substr(path.rfind('/') + 1));
}

std::string idempotency_key_of(const Request& request) {
  const std::string_view key = request.header("idempotency-key").value_or("");
  if (key.size() > kMaxIdempotencyKeyBytes) {
    fail(ErrorCode::kLimitExceeded, "an Idempotency-Key may have {} bytes at most",
         kMaxIdempotencyKeyBytes);
  }
  return std::string(key);
}

std::string json_of(const ingest::WriteReply& reply) {
  std::string json =
      fmt::format(R"({{"accepted":{},"rejected":{},"errors":[)", reply.accepted, reply.rejected);
  for (const ingest::RowError& error : reply.errors) {
    json += fmt::format(R"({}{{"line":{},"message":)", json.back() == '[' ? "" : ",", error.line);
    append_json_string(error.message, json);
    json += '}';
  }
  if (!reply.warnings.empty()) {
    json += R"(],"warnings":[)";
  }
  for (const std::string& warning : reply.warnings) {
    json += json.back() == '[' ? "" : ",";
    append_json_string(warning, json);
  }
  return json + "]}\n";
}

}  // namespace

void serve_rows(const Exchange& exchange) {
  Request& request = exchange.request;
  exchange.caller.require_write_access();
  ingest::WriteRequest write = {.table = table_of(request.path()),
                                .options = ingest::WriteOptions::parse(request.options()),
                                .idempotency_key = idempotency_key_of(request)};
  exchange.caller.scope.require(write.table);
  Body body = read_rows(request, exchange.backend.row_memory);
  write.body = std::move(body.bytes);
  const ingest::WriteReply reply = ingest::write(exchange.backend.database, std::move(write));
  const bool all_rejected = reply.accepted == 0 && reply.rejected > 0;
  exchange.response.send(all_rejected ? 400 : 200, kJsonType, json_of(reply));
}

}  // namespace hermod::http
