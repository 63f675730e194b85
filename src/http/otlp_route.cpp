#include "http/otlp_route.h"

#include <string>
#include <utility>

#include "base/conversion.h"
#include "base/error.h"
#include "http/body.h"
#include "ingest/otlp/logs.h"
#include "ingest/write.h"

namespace hermod::http {
namespace {

using ingest::otlp::Encoding;

constexpr std::string_view kDefaultTable = "otel_logs";

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) {
    bytes += static_cast<char>(value | 0x80);
  }
  return bytes + static_cast<char>(value);
}

std::string number_field(std::uint32_t field, std::uint64_t value) {
  return varint(field << 3) + varint(value);
}

std::string bytes_field(std::uint32_t field, std::string_view bytes) {
  return varint(field << 3 | 2) + varint(bytes.size()) + std::string(bytes);
}

/// An exporter drops its batch on any status but 429, 502, 503 and 504.
int status_of(const Error& error) {
  return error.code() == ErrorCode::kDiskFull ? 503 : http_status_of(error.code());
}

// A failure is a google.rpc.Status.

ErrorReply protobuf_error(const Error& error) {
  return {status_of(error), kProtobufType, bytes_field(2, error.what())};
}

ErrorReply json_error(const Error& error) {
  std::string json = R"({"message":)";
  append_json_string(error.what(), json);
  return {status_of(error), kJsonType, json + "}\n"};
}

/// An ExportLogsServiceResponse.
std::string reply_of(const ingest::WriteReply& written, Encoding encoding) {
  if (written.rejected == 0) {
    return encoding == Encoding::kJson ? "{}\n" : "";
  }
  const std::string message =
      fmt::format("record {}: {}; _rejects has them all", written.errors.front().line,
                  written.errors.front().message);
  if (encoding == Encoding::kProtobuf) {
    return bytes_field(1, number_field(1, written.rejected) + bytes_field(2, message));
  }
  std::string json = fmt::format(
      R"({{"partialSuccess":{{"rejectedLogRecords":"{}","errorMessage":)", written.rejected);
  append_json_string(message, json);
  return json + "}}\n";
}

Encoding encoding_of(const Request& request) {
  if (request.has_content_type(kProtobufType)) {
    return Encoding::kProtobuf;
  }
  if (!request.has_content_type(kJsonType)) {
    fail(ErrorCode::kBadRequest, "the Content-Type must be {} or {}", kProtobufType, kJsonType);
  }
  return Encoding::kJson;
}

ingest::WriteRequest write_for(const Request& request) {
  ingest::Settings settings = request.options();
  std::erase_if(settings, [](const auto& option) { return option.first == "table"; });
  settings.emplace_back("format", "json");
  settings.emplace_back("time", ingest::otlp::kTimeField);
  settings.emplace_back("origin", "OTLP");
  return {.table = std::string(request.option("table").value_or(kDefaultTable)),
          .options = ingest::WriteOptions::parse(settings)};
}

}  // namespace

void serve_otlp(const Exchange& exchange) {
  const Encoding encoding = encoding_of(exchange.request);
  const bool is_json = encoding == Encoding::kJson;
  exchange.response.spell_errors_with(is_json ? json_error : protobuf_error);
  ingest::WriteRequest write = write_for(exchange.request);
  exchange.caller.require_write_access();
  exchange.caller.scope.require(write.table);

  Body body = read_rows(exchange.request, exchange.backend.row_memory);
  ingest::otlp::append_rows(view_of(body.bytes), encoding, write.body);
  body.bytes = {};
  body.memory.force_resize(write.body.size());
  const ingest::WriteReply written =
      write.body.empty() ? ingest::WriteReply()
                         : ingest::write(exchange.backend.database, std::move(write));
  exchange.response.send(200, is_json ? kJsonType : kProtobufType, reply_of(written, encoding));
}

}  // namespace hermod::http
