#include "http/server.h"

#include <system_error>
#include <utility>

#include "base/log.h"

namespace hermod::http {
namespace {

/// Enough that clients who connect for each request seldom wait for a new thread.
constexpr std::size_t kMaxSpareThreads = 4;

}  // namespace

Server::Server(const Address& address, Handler handler, ServerSettings settings)
    : handler_(std::move(handler)), settings_(std::move(settings)), listener_(address) {
  const std::lock_guard lock(mutex_);
  add_thread();
}

Server::~Server() {
  stop(Clock::duration::zero());
}

void Server::add_thread() {
  const auto added = threads_.emplace(threads_.end());
  try {
    *added = std::thread(&Server::accept_and_serve, this, added);
  } catch (const std::system_error& error) {
    threads_.erase(added);
    log::warn("new connections must wait, since no thread can be started: {}", error.what());
  }
}

void Server::accept_and_serve(Threads::iterator self) {
  std::unique_lock lock(mutex_);
  while (!stopping_ && threads_.size() <= connections_.size() + kMaxSpareThreads) {
    lock.unlock();
    std::optional<Socket> socket = listener_.accept();
    if (!socket) {
      settings_.connection.while_idle();
    }
    if (socket && settings_.tls) {
      socket->start_tls(TlsSession::of_server(*settings_.tls));
    }
    lock.lock();
    if (socket && !stopping_) {
      serve(std::move(*socket), lock);
    }
  }
  std::thread previous = std::exchange(ended_, std::move(*self));
  threads_.erase(self);
  thread_ended_.notify_all();
  lock.unlock();
  if (previous.joinable()) {
    previous.join();
  }
}

void Server::serve(Socket socket, std::unique_lock<std::mutex>& lock) {
  Connection connection(std::move(socket), settings_.connection);
  if (connections_.size() >= settings_.max_connections) {
    lock.unlock();
    connection.refuse(Error(ErrorCode::kUnavailable,
                            fmt::format("the server is at its limit of {} connections; close "
                                        "some, or try again",
                                        settings_.max_connections)));
    lock.lock();
    return;
  }
  const auto entry = connections_.insert(connections_.end(), &connection);
  if (threads_.size() == connections_.size()) {
    add_thread();
  }
  lock.unlock();
  connection.serve(handler_);
  lock.lock();
  connections_.erase(entry);
}

std::size_t Server::connection_count() {
  const std::lock_guard lock(mutex_);
  return connections_.size();
}

void Server::stop(Clock::duration grace) {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  listener_.shut();
  for (Connection* connection : connections_) {
    connection->close_when_idle();
  }
  const auto all_ended = [this] { return threads_.empty(); };
  thread_ended_.wait_for(lock, grace, all_ended);
  for (Connection* connection : connections_) {
    connection->close_now();
  }
  thread_ended_.wait(lock, all_ended);
  if (ended_.joinable()) {
    ended_.join();
  }
}

}  // namespace hermod::http
