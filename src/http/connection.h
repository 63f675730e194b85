#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>

#include "base/error.h"
#include "http/message_reader.h"
#include "http/request.h"
#include "http/response.h"
#include "http/socket.h"

namespace hermod::http {

/// Completes the response, or throws an Error, which is sent in its place. Many threads call it.
using Handler = std::function<void(Request&, Response&)>;

struct ConnectionSettings {
  /// Between requests. Longer than a load balancer's usual minute, so that it closes first.
  Clock::duration idle_timeout = std::chrono::seconds(75);
  /// From the first byte of a request to the end of its headers.
  Clock::duration head_timeout = std::chrono::seconds(10);
  /// How long a body may stall, on its way in or out.
  Clock::duration stall_timeout = std::chrono::seconds(60);
  /// Called about once a second on every thread that has nothing to do.
  std::function<void()> while_idle = [] {};
};

/// One client's requests, one after another.
class Connection {
 public:
  Connection(Socket socket, const ConnectionSettings& settings);

  /// Returns when the connection is over, for whatever reason.
  void serve(const Handler& handler);
  /// Answers with an error, without reading a request.
  void refuse(const Error& error);

  /// These may be called from any thread.
  void close_when_idle();
  void close_now() { socket_.interrupt(); }

 private:
  enum class State { kIdle, kBusy, kClosing };

  bool await_request();
  /// Returns whether another request may follow.
  bool serve_request(const Handler& handler);
  bool change_state(State from, State to) { return state_.compare_exchange_strong(from, to); }

  Socket socket_;
  const ConnectionSettings& settings_;
  std::unique_ptr<MessageReader> reader_;
  std::atomic<State> state_ = State::kIdle;
};

}  // namespace hermod::http
