#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "http/address.h"
#include "http/connection.h"
#include "http/socket.h"

namespace hermod::http {

struct ServerSettings {
  /// Each has a thread. One more is told 503.
  std::size_t max_connections = 1000;
  ConnectionSettings connection;
  /// If set, every connection is encrypted.
  std::optional<TlsContext> tls;
};

/// Serves each connection on the thread that accepted it, so that a request is read, run and
/// answered with no hand-off. Threads are made as connections come, and a few are kept spare.
class Server {
 public:
  /// Listens and serves at once. Throws if the address cannot be had.
  Server(const Address& address, Handler handler, ServerSettings settings = {});
  ~Server();

  const Address& address() const { return listener_.address(); }

  std::size_t connection_count();

  /// Takes no more requests, gives those in progress `grace` to finish and then cuts them off.
  /// When it returns no handler is running.
  void stop(Clock::duration grace);

 private:
  using Threads = std::list<std::thread>;

  void add_thread();
  void accept_and_serve(Threads::iterator self);
  void serve(Socket socket, std::unique_lock<std::mutex>& lock);

  const Handler handler_;
  const ServerSettings settings_;
  Listener listener_;

  std::mutex mutex_;
  std::condition_variable thread_ended_;
  Threads threads_;
  /// The last thread to end, which the next one or stop() joins.
  std::thread ended_;
  std::list<Connection*> connections_;
  bool stopping_ = false;
};

}  // namespace hermod::http
