#pragma once

#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "http/address.h"
#include "http/tls.h"

namespace hermod::http {

using Clock = std::chrono::steady_clock;

/// The other end has gone, cannot be reached, or has stopped taking bytes.
class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A blocking TCP connection, with or without TLS; every byte of HTTP passes through it. One thread
/// reads and writes, while any may call the const members.
class Socket {
 public:
  static Socket connect(const Address& address);

  /// Takes over a connected descriptor.
  explicit Socket(int descriptor);
  Socket(Socket&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), tls_(std::move(other.tls_)) {}
  ~Socket();

  /// Before any byte has passed. The handshake is part of the first read or write.
  void start_tls(std::unique_ptr<TlsSession> session) { tls_ = std::move(session); }

  /// Waits for some bytes and returns their count: 0 once the peer has closed, and nothing once
  /// the deadline has passed, which is noticed within a second.
  std::optional<std::size_t> read(std::span<char> into, Clock::time_point deadline);
  /// Sends all the parts, in one system call if they fit. Gives up on a peer that takes nothing
  /// for `patience`.
  void write(std::initializer_list<std::string_view> parts, Clock::duration patience);

  /// Stops sending, then discards input for a while. Closing on unread bytes would reset the
  /// connection, and a peer that is still sending would never see our last words.
  void linger(Clock::duration limit);
  /// Makes closing a reset, which no peer can take for the end of a message.
  void reset_on_close();

  bool peer_has_closed() const;
  /// Fails the reads and writes in progress and to come. Safe in a signal handler.
  void interrupt() const;

 private:
  std::optional<std::size_t> receive(std::span<char> into, Clock::time_point deadline);
  void send(std::initializer_list<std::string_view> parts, Clock::duration patience);

  std::optional<std::size_t> read_encrypted(std::span<char> into, Clock::time_point deadline);
  void write_encrypted(std::initializer_list<std::string_view> parts, Clock::duration patience);
  /// Sends what the session has to say, then feeds it the peer's next bytes. Returns as read().
  std::optional<std::size_t> exchange_records(Clock::time_point deadline);
  void end_tls();

  int descriptor_;
  std::unique_ptr<TlsSession> tls_;
};

/// A listening port. Any thread may call.
class Listener {
 public:
  /// Throws an Error that names the address. Port 0 takes a free one.
  explicit Listener(const Address& address);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  const Address& address() const { return address_; }
  /// Waits up to a second for a connection, or not at all once the listener is shut.
  std::optional<Socket> accept() const;
  void shut() const;

 private:
  Address address_;
  int descriptor_ = -1;
};

}  // namespace hermod::http
