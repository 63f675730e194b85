#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "http/request.h"
#include "http/socket.h"

namespace hermod::http {

inline constexpr std::string_view kJsonType = "application/json";
inline constexpr std::string_view kProtobufType = "application/x-protobuf";
inline constexpr std::string_view kNdjsonType = "application/x-ndjson";
inline constexpr std::string_view kTextType = "text/plain; charset=utf-8";

/// `{"error": {...}}` on one line.
std::string json_of(const Error& error);

/// How a failure is told.
struct ErrorReply {
  int status = 500;
  std::string_view content_type = kJsonType;
  std::string body;
};

ErrorReply native_error_reply(const Error& error);

/// The reply to one request: either send(), or start(), any number of write() and finish().
/// Throws ConnectionLost if the client has gone or takes nothing for `patience`.
class Response {
 public:
  /// `request` is null if none could be read.
  Response(const Request* request, Socket& socket, Clock::duration patience)
      : request_(request), socket_(socket), patience_(patience) {}

  /// Before the reply starts. The value is ours, never a user's.
  void add_header(std::string_view name, std::string_view value);

  /// A whole reply, in one write.
  void send(int status, std::string_view content_type, std::string_view body);

  /// A reply of unknown size, with status 200.
  void start(std::string_view content_type);
  void write(std::string_view bytes);
  void finish();
  bool has_started() const { return state_ != State::kNew; }

  void set_patience(Clock::duration patience) { patience_ = patience; }
  /// For a route that speaks another's protocol.
  void spell_errors_with(ErrorReply (*spell)(const Error&)) { spell_error_ = spell; }
  /// Sends the error as the reply. If the reply has started, it is sent as a last line, and the
  /// body is left unfinished so that every client reports a broken transfer.
  void send_error(const Error& error);

  /// Whether the reply is complete and the connection fit for another request.
  bool leaves_connection_open() const { return state_ == State::kComplete && can_keep_alive(); }

 private:
  enum class State { kNew, kStreaming, kComplete };

  std::string format_head(int status, std::string_view content_type,
                          std::string_view framing) const;
  bool can_keep_alive() const;
  bool can_chunk() const { return request_ != nullptr && request_->head().speaks_http_1_1; }
  bool wants_body() const { return request_ == nullptr || request_->method() != "HEAD"; }

  const Request* request_;
  Socket& socket_;
  Clock::duration patience_;
  std::string extra_headers_;
  ErrorReply (*spell_error_)(const Error&) = native_error_reply;
  State state_ = State::kNew;
};

}  // namespace hermod::http
