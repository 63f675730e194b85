#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "http/address.h"
#include "http/message_reader.h"
#include "http/socket.h"

namespace hermod::http {

/// Where a server is, and who asks.
struct Endpoint {
  /// From `http[s]://host[:port][/prefix]`. Throws kBadRequest for any other URL.
  static Endpoint parse(std::string_view url, std::string_view token);

  Address address;
  std::string path_prefix;
  std::string token;
  std::optional<TlsContext> tls;
};

struct ClientRequest {
  std::string_view method = "POST";
  std::string target;
  Fields headers;
  std::string_view body;
};

/// Sends requests one at a time over a connection that it keeps, and opens again when need be. It
/// never repeats a request by itself. Throws ConnectionLost.
class Client {
 public:
  explicit Client(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  /// Returns once the reply's head has come, however long that takes. An earlier reply that was
  /// not read to its end is abandoned.
  Head send(const ClientRequest& request);
  /// The next bytes of the reply's body, or 0 at its end.
  std::size_t read_body(std::span<char> into);
  std::string read_whole_body();

  /// Breaks off the request in progress. For a signal handler on the thread that sent it.
  void interrupt() const;

 private:
  void connect();

  Endpoint endpoint_;
  std::optional<Socket> socket_;
  std::unique_ptr<MessageReader> reader_;
  /// Null while `socket_` is being replaced.
  std::atomic<const Socket*> open_socket_ = nullptr;
  bool reusable_ = false;
};

}  // namespace hermod::http
