#include "http/client.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "base/error.h"

namespace hermod::http {
namespace {

/// A server under load keeps a body waiting for seconds, never for this long.
constexpr std::chrono::minutes kSendPatience{2};
constexpr Clock::time_point kNever = Clock::time_point::max();

bool has_space_or_control(std::string_view text) {
  return !std::all_of(text.begin(), text.end(), absl::ascii_isgraph);
}

}  // namespace

Endpoint Endpoint::parse(std::string_view url, std::string_view token) {
  const bool is_secure = url.starts_with("https://");
  const std::string_view scheme = is_secure ? "https://" : "http://";
  if (!url.starts_with(scheme) || has_space_or_control(url)) {
    fail(ErrorCode::kBadRequest, "\"{}\" is not a URL like http://127.0.0.1:7440", url);
  }
  if (has_space_or_control(token)) {
    fail(ErrorCode::kBadRequest, "a token is printable ASCII with no spaces");
  }
  url.remove_prefix(scheme.size());
  const std::string_view authority = url.substr(0, url.find('/'));
  std::string_view prefix = url.substr(authority.size());
  if (prefix.ends_with('/')) {
    prefix.remove_suffix(1);
  }
  const bool has_port = authority.find(':') != std::string_view::npos && !authority.ends_with(']');
  const std::string_view usual_port = is_secure ? ":443" : ":80";
  return {.address = Address::parse(fmt::format("{}{}", authority, has_port ? "" : usual_port)),
          .path_prefix = std::string(prefix),
          .token = std::string(token),
          .tls = is_secure ? std::optional(TlsContext::of_client()) : std::nullopt};
}

void Client::connect() {
  open_socket_ = nullptr;
  socket_.emplace(Socket::connect(endpoint_.address));
  if (endpoint_.tls) {
    socket_->start_tls(TlsSession::of_client(*endpoint_.tls, endpoint_.address.host));
  }
  reader_ = MessageReader::of_replies(*socket_);
  open_socket_ = &*socket_;
}

void Client::interrupt() const {
  if (const Socket* socket = open_socket_) {
    socket->interrupt();
  }
}

Head Client::send(const ClientRequest& request) {
  std::string head = fmt::format("{} {}{} HTTP/1.1\r\nHost: {}\r\nContent-Length: {}\r\n",
                                 request.method, endpoint_.path_prefix, request.target,
                                 endpoint_.address.to_string(), request.body.size());
  if (!endpoint_.token.empty()) {
    head += fmt::format("Authorization: Bearer {}\r\n", endpoint_.token);
  }
  for (const auto& [name, value] : request.headers) {
    head += fmt::format("{}: {}\r\n", name, value);
  }
  if (!std::exchange(reusable_, false) || !reader_->body_is_read() || socket_->peer_has_closed()) {
    connect();
  }
  socket_->write({head, "\r\n", request.body}, kSendPatience);
  Head reply = reader_->read_head(kNever);
  reusable_ = reply.keep_alive;
  return reply;
}

std::size_t Client::read_body(std::span<char> into) {
  return reader_->read_body(into, kNever);
}

std::string Client::read_whole_body() {
  std::string body;
  std::array<char, 16 << 10> piece;
  while (const std::size_t count = read_body(piece)) {
    body.append(piece.data(), count);
  }
  return body;
}

}  // namespace hermod::http
