#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

struct ssl_ctx_st;
struct ssl_st;

namespace hermod::http {

/// The peer of a server's session began with a plain HTTP request.
class NotTls : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What the connections of one server, or one client, share. TLS 1.2 is the oldest spoken.
class TlsContext {
 public:
  /// From PEM files. Throws kBadRequest, naming the one that is at fault.
  static TlsContext of_server(const std::string& certificate_chain, const std::string& key);
  /// Trusts the system's authorities, or those of SSL_CERT_FILE.
  static TlsContext of_client();

 private:
  friend class TlsSession;

  explicit TlsContext(ssl_ctx_st* context);

  std::shared_ptr<ssl_ctx_st> context_;
};

/// One connection's TLS. It does no I/O: its owner brings it the peer's bytes and sends on its
/// output. Throws NotTls, kForbidden for a server that is not trusted, and ConnectionLost for any
/// other failure.
class TlsSession {
 public:
  static std::unique_ptr<TlsSession> of_server(const TlsContext& context);
  /// The peer's certificate must be for `host`, a name or a number.
  static std::unique_ptr<TlsSession> of_client(const TlsContext& context, const std::string& host);

  void feed(std::string_view from_peer);
  /// The bytes that are due to the peer.
  std::string take_output();

  /// Advances the handshake. False if more must be fed.
  bool is_established();
  /// The count of bytes: 0 once the peer has said goodbye, and nothing if more must be fed.
  std::optional<std::size_t> decrypt(std::span<char> into);
  /// Once established.
  void encrypt(std::string_view bytes);
  void say_goodbye();

 private:
  explicit TlsSession(const TlsContext& context);

  void require_wants_input(int result) const;

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> session_;
};

}  // namespace hermod::http
