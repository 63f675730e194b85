#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "http/message_reader.h"
#include "http/socket.h"

namespace hermod::http {

/// A request whose head has arrived. Its body stays with the client until a route asks for it, so
/// a refusal costs nothing.
class Request {
 public:
  /// `patience` is how long the body may take, beyond what a slow link needs for its size.
  Request(Head head, MessageReader& reader, Socket& socket, Clock::duration patience);
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  const Head& head() const { return head_; }
  std::string_view method() const { return head_.method; }
  /// Still percent-encoded, and without the query string.
  std::string_view path() const { return path_; }
  const Fields& options() const { return options_; }
  std::optional<std::string_view> header(std::string_view lower_case_name) const {
    return head_.header(lower_case_name);
  }

  /// The last value given for it.
  std::optional<std::string_view> option(std::string_view name) const;
  /// Whatever its parameters.
  bool has_content_type(std::string_view lower_case_type) const;

  /// The next bytes of the body, or 0 at its end. The first call answers `Expect: 100-continue`.
  std::size_t read_body(std::span<char> into);
  bool body_is_read() const { return reader_.body_is_read(); }

  /// Any thread may call.
  bool client_has_gone() const { return socket_.peer_has_closed(); }

 private:
  Head head_;
  std::string_view path_;
  Fields options_;
  MessageReader& reader_;
  Socket& socket_;
  Clock::duration patience_;
  /// What is left of the time for which we will wait on the body. Each byte adds a little.
  std::optional<Clock::duration> allowance_;
};

}  // namespace hermod::http
