#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "http/socket.h"

namespace hermod::http {

/// A start line and its headers together. Roomy enough for a statement in a query string.
inline constexpr std::size_t kMaxHeadBytes = 64 << 10;

/// Names and values in their order: headers, or the options of a query string.
using Fields = std::vector<std::pair<std::string, std::string>>;

/// What precedes the body of a request or a reply.
struct Head {
  std::string method;
  std::string target;
  int status = 0;
  bool speaks_http_1_1 = true;
  bool keep_alive = true;
  /// Absent if the body's size is only known at its end.
  std::optional<std::uint64_t> body_bytes;
  /// Names are in lower case.
  Fields headers;

  std::optional<std::string_view> header(std::string_view lower_case_name) const;
};

/// Reads the HTTP/1 messages of one connection, one after another. Throws Error for a message that
/// is malformed or late, and ConnectionLost for one that is cut short.
class MessageReader {
 public:
  static std::unique_ptr<MessageReader> of_requests(Socket& socket);
  static std::unique_ptr<MessageReader> of_replies(Socket& socket);
  virtual ~MessageReader() = default;

  enum class Arrival { kMessage, kClosed, kNothingYet };

  /// Waits for the first byte of the next message. The last one's body must have been read.
  virtual Arrival await(Clock::time_point deadline) = 0;
  virtual Head read_head(Clock::time_point deadline) = 0;
  /// The next bytes of the body, or 0 at its end. A body of known size goes from the socket
  /// straight to `into`, which is not empty.
  virtual std::size_t read_body(std::span<char> into, Clock::time_point deadline) = 0;
  virtual bool body_is_read() const = 0;
};

}  // namespace hermod::http
