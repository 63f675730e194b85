#include "http/response.h"

#include <boost/beast/http/status.hpp>

#include "base/conversion.h"
#include "metrics/metrics.h"

namespace hermod::http {
namespace {

std::string_view reason_of(int status) {
  return boost::beast::http::obsolete_reason(static_cast<boost::beast::http::status>(status));
}

}  // namespace

std::string json_of(const Error& error) {
  std::string json = fmt::format(R"({{"error":{{"code":"{}","message":)", name_of(error.code()));
  append_json_string(error.what(), json);
  if (error.position()) {
    json += fmt::format(R"(,"position":{})", *error.position());
  }
  return json + "}}\n";
}

ErrorReply native_error_reply(const Error& error) {
  return {.status = http_status_of(error.code()), .body = json_of(error)};
}

void Response::add_header(std::string_view name, std::string_view value) {
  extra_headers_ += fmt::format("{}: {}\r\n", name, value);
}

bool Response::can_keep_alive() const {
  return can_chunk() && request_->head().keep_alive && request_->body_is_read();
}

std::string Response::format_head(int status, std::string_view content_type,
                                  std::string_view framing) const {
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nX-Content-Type-Options: nosniff\r\n{}{}{}\r\n", status,
      reason_of(status), content_type, framing, extra_headers_,
      can_keep_alive() ? "" : "Connection: close\r\n");
}

void Response::send(int status, std::string_view content_type, std::string_view body) {
  HERMOD_CHECK(!has_started());
  const std::string framing = fmt::format("Content-Length: {}\r\n", body.size());
  state_ = State::kComplete;
  socket_.write({format_head(status, content_type, framing), wants_body() ? body : ""}, patience_);
  metrics::count_http_reply(status);
}

void Response::start(std::string_view content_type) {
  HERMOD_CHECK(!has_started());
  state_ = State::kStreaming;
  const std::string_view framing = can_chunk() ? "Transfer-Encoding: chunked\r\n" : "";
  socket_.write({format_head(200, content_type, framing)}, patience_);
  metrics::count_http_reply(200);
}

void Response::write(std::string_view bytes) {
  if (bytes.empty() || !wants_body()) {
    return;
  }
  if (can_chunk()) {
    socket_.write({fmt::format("{:x}\r\n", bytes.size()), bytes, "\r\n"}, patience_);
  } else {
    socket_.write({bytes}, patience_);
  }
}

void Response::finish() {
  state_ = State::kComplete;
  if (can_chunk() && wants_body()) {
    socket_.write({"0\r\n\r\n"}, patience_);
  }
}

void Response::send_error(const Error& error) {
  if (state_ == State::kStreaming) {
    write("\n" + json_of(error));
    if (!can_chunk()) {
      socket_.reset_on_close();
    }
  } else if (state_ == State::kNew) {
    const ErrorReply reply = spell_error_(error);
    if (reply.status == 429 || reply.status == 503) {
      add_header("Retry-After", "1");
    }
    send(reply.status, reply.content_type, reply.body);
  }
}

}  // namespace hermod::http
