#include "http/connection.h"

#include <new>
#include <utility>

#include "base/log.h"

namespace hermod::http {
namespace {

using namespace std::chrono_literals;

/// Time for a client that sends its whole body before it reads to get to our refusal.
constexpr Clock::duration kLinger = 10s;
/// The same for one that has only a head to send.
constexpr Clock::duration kBriefLinger = 100ms;

void run_handler(const Handler& handler, Request& request, Response& response) {
  try {
    handler(request, response);
  } catch (const ConnectionLost&) {
    throw;
  } catch (const Error& error) {
    if (http_status_of(error.code()) == 500) {
      log::error("{} {}: {}", request.method(), request.path(), error.what());
    }
    response.send_error(error);
  } catch (const std::bad_alloc&) {
    response.send_error(Error(ErrorCode::kOverloaded, "the machine is out of memory"));
  } catch (const std::exception& error) {
    log::error("{} {}: {}", request.method(), request.path(), error.what());
    response.send_error(Error(ErrorCode::kIo, error.what()));
  }
}

}  // namespace

Connection::Connection(Socket socket, const ConnectionSettings& settings)
    : socket_(std::move(socket)),
      settings_(settings),
      reader_(MessageReader::of_requests(socket_)) {}

void Connection::serve(const Handler& handler) {
  try {
    while (await_request() && change_state(State::kIdle, State::kBusy)) {
      if (!serve_request(handler) || !change_state(State::kBusy, State::kIdle)) {
        return;
      }
    }
  } catch (const Error& unreadable_head) {
    refuse(unreadable_head);
  } catch (const std::exception&) {
    // The client has gone, or no reply can be made: either way there is nobody to tell.
    socket_.reset_on_close();
  }
}

bool Connection::await_request() {
  const Clock::time_point deadline = Clock::now() + settings_.idle_timeout;
  while (Clock::now() < deadline) {
    const MessageReader::Arrival arrival = reader_->await(Clock::now() + 500ms);
    if (arrival != MessageReader::Arrival::kNothingYet) {
      return arrival == MessageReader::Arrival::kMessage;
    }
    settings_.while_idle();
  }
  return false;
}

bool Connection::serve_request(const Handler& handler) {
  Request request(reader_->read_head(Clock::now() + settings_.head_timeout), *reader_, socket_,
                  settings_.stall_timeout);
  Response response(&request, socket_, settings_.stall_timeout);
  run_handler(handler, request, response);
  if (!request.body_is_read()) {
    socket_.linger(kLinger);
  }
  return response.leaves_connection_open();
}

void Connection::refuse(const Error& error) {
  try {
    Response(nullptr, socket_, 0s).send_error(error);
    socket_.linger(kBriefLinger);
  } catch (const ConnectionLost&) {
    socket_.reset_on_close();
  }
}

void Connection::close_when_idle() {
  if (state_.exchange(State::kClosing) == State::kIdle) {
    close_now();
  }
}

}  // namespace hermod::http
