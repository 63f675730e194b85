#include "http/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <memory>
#include <system_error>
#include <thread>

#include "base/error.h"

namespace hermod::http {
namespace {

using namespace std::chrono_literals;

/// How long one system call blocks. Deadlines are checked between calls, so that a read or a write
/// that need not wait costs one call and no timer.
constexpr timeval kTick = {.tv_sec = 1, .tv_usec = 0};
constexpr timeval kConnectTimeout = {.tv_sec = 10, .tv_usec = 0};
constexpr std::size_t kMaxWriteParts = 4;
/// Encrypted at a time, so that a large body is never held twice.
constexpr std::size_t kTlsPieceBytes = 64 << 10;

template <typename T>
void set_option(int descriptor, int level, int name, const T& value) {
  setsockopt(descriptor, level, name, &value, sizeof value);
}

std::string last_error() {
  return std::generic_category().message(errno);
}

bool should_retry() {
  return errno == EAGAIN || errno == EINTR;
}

/// The first of the host's addresses for which `prepare(descriptor, address)` works, or -1.
template <typename Prepare>
int open_first(const Address& address, std::string& failure, const Prepare& prepare) {
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const std::string port = std::to_string(address.port);
  if (const int code = getaddrinfo(address.host.c_str(), port.c_str(), &hints, &found); code != 0) {
    failure = gai_strerror(code);
    return -1;
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  for (const addrinfo* candidate = found; candidate != nullptr; candidate = candidate->ai_next) {
    const int descriptor = socket(candidate->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor >= 0 && prepare(descriptor, *candidate)) {
      return descriptor;
    }
    failure = errno == EINPROGRESS ? "no answer" : last_error();
    close(descriptor);
  }
  return -1;
}

void drop_sent_bytes(msghdr& message, std::size_t sent) {
  while (message.msg_iovlen > 0 && sent >= message.msg_iov->iov_len) {
    sent -= message.msg_iov->iov_len;
    ++message.msg_iov;
    --message.msg_iovlen;
  }
  if (message.msg_iovlen > 0) {
    message.msg_iov->iov_base = static_cast<char*>(message.msg_iov->iov_base) + sent;
    message.msg_iov->iov_len -= sent;
  }
}

}  // namespace

Socket Socket::connect(const Address& address) {
  std::string failure;
  const int connected = open_first(address, failure, [](int descriptor, const addrinfo& peer) {
    set_option(descriptor, SOL_SOCKET, SO_SNDTIMEO, kConnectTimeout);
    return ::connect(descriptor, peer.ai_addr, peer.ai_addrlen) == 0;
  });
  if (connected < 0) {
    throw ConnectionLost(fmt::format("cannot connect to {}: {}", address.to_string(), failure));
  }
  return Socket(connected);
}

Socket::Socket(int descriptor) : descriptor_(descriptor) {
  set_option(descriptor_, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(descriptor_, SOL_SOCKET, SO_RCVTIMEO, kTick);
  set_option(descriptor_, SOL_SOCKET, SO_SNDTIMEO, kTick);
}

Socket::~Socket() {
  if (descriptor_ >= 0) {
    end_tls();
    close(descriptor_);
  }
}

std::optional<std::size_t> Socket::read(std::span<char> into, Clock::time_point deadline) {
  return tls_ != nullptr ? read_encrypted(into, deadline) : receive(into, deadline);
}

void Socket::write(std::initializer_list<std::string_view> parts, Clock::duration patience) {
  if (tls_ != nullptr) {
    write_encrypted(parts, patience);
  } else {
    send(parts, patience);
  }
}

std::optional<std::size_t> Socket::read_encrypted(std::span<char> into,
                                                  Clock::time_point deadline) {
  try {
    while (true) {
      if (const std::optional<std::size_t> count = tls_->decrypt(into)) {
        return count;
      }
      if (const std::optional<std::size_t> fed = exchange_records(deadline); fed.value_or(0) == 0) {
        return fed;
      }
    }
  } catch (const NotTls& mistake) {
    // The refusal is sent in the clear, for such a client to read.
    tls_.reset();
    throw Error(ErrorCode::kBadRequest, mistake.what());
  }
}

void Socket::write_encrypted(std::initializer_list<std::string_view> parts,
                             Clock::duration patience) {
  const Clock::time_point deadline = Clock::now() + patience;
  while (!tls_->is_established()) {
    if (exchange_records(deadline).value_or(0) == 0) {
      throw ConnectionLost("the TLS handshake was not completed");
    }
  }
  for (std::string_view part : parts) {
    for (; part.size() > kTlsPieceBytes; part.remove_prefix(kTlsPieceBytes)) {
      tls_->encrypt(part.substr(0, kTlsPieceBytes));
      send({tls_->take_output()}, patience);
    }
    if (!part.empty()) {
      tls_->encrypt(part);
    }
  }
  send({tls_->take_output()}, patience);
}

std::optional<std::size_t> Socket::exchange_records(Clock::time_point deadline) {
  if (const std::string output = tls_->take_output(); !output.empty()) {
    send({output}, deadline - Clock::now());
  }
  std::array<char, kTlsPieceBytes> input;
  const std::optional<std::size_t> count = receive(input, deadline);
  if (count.value_or(0) > 0) {
    tls_->feed({input.data(), *count});
  }
  return count;
}

void Socket::end_tls() {
  if (const std::unique_ptr<TlsSession> session = std::move(tls_)) {
    session->say_goodbye();
    const std::string last_words = session->take_output();
    ::send(descriptor_, last_words.data(), last_words.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  }
}

std::optional<std::size_t> Socket::receive(std::span<char> into, Clock::time_point deadline) {
  while (Clock::now() < deadline) {
    const ssize_t count = recv(descriptor_, into.data(), into.size(), 0);
    if (count >= 0) {
      return count;
    }
    if (!should_retry()) {
      throw ConnectionLost(last_error());
    }
  }
  return std::nullopt;
}

void Socket::send(std::initializer_list<std::string_view> parts, Clock::duration patience) {
  HERMOD_CHECK(parts.size() <= kMaxWriteParts);
  std::array<iovec, kMaxWriteParts> pieces{};
  msghdr message = {.msg_iov = pieces.data()};
  for (const std::string_view part : parts) {
    pieces[message.msg_iovlen++] = {const_cast<char*>(part.data()), part.size()};
  }
  Clock::time_point progressed = Clock::now();
  while (message.msg_iovlen > 0) {
    const ssize_t sent = sendmsg(descriptor_, &message, MSG_NOSIGNAL);
    if (sent >= 0) {
      drop_sent_bytes(message, sent);
      progressed = Clock::now();
    } else if (!should_retry()) {
      throw ConnectionLost(last_error());
    } else if (Clock::now() - progressed > patience) {
      throw ConnectionLost("the other end has stopped reading");
    }
  }
}

void Socket::linger(Clock::duration limit) {
  end_tls();
  shutdown(descriptor_, SHUT_WR);
  const Clock::time_point deadline = Clock::now() + limit;
  // With MSG_TRUNC the bytes are dropped, not copied, so these pages are never touched.
  std::array<char, 256 << 10> ignored;
  ssize_t count = 0;
  do {
    count = recv(descriptor_, ignored.data(), ignored.size(), MSG_TRUNC);
  } while (count > 0 && Clock::now() < deadline);
}

void Socket::reset_on_close() {
  tls_.reset();
  set_option(descriptor_, SOL_SOCKET, SO_LINGER, ::linger{.l_onoff = 1, .l_linger = 0});
}

bool Socket::peer_has_closed() const {
  pollfd watched = {.fd = descriptor_, .events = POLLRDHUP};
  return poll(&watched, 1, 0) > 0;
}

void Socket::interrupt() const {
  shutdown(descriptor_, SHUT_RDWR);
}

Listener::Listener(const Address& address) : address_(address) {
  std::string failure;
  descriptor_ = open_first(address, failure, [](int descriptor, const addrinfo& local) {
    set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    set_option(descriptor, SOL_SOCKET, SO_RCVTIMEO, kTick);
    return bind(descriptor, local.ai_addr, local.ai_addrlen) == 0 &&
           listen(descriptor, SOMAXCONN) == 0;
  });
  if (descriptor_ < 0) {
    fail(ErrorCode::kIo, "cannot listen on {}: {}; choose another address with --listen",
         address.to_string(), failure);
  }
  // The port lies at the same offset in an IPv4 address.
  sockaddr_in6 bound{};
  socklen_t size = sizeof bound;
  getsockname(descriptor_, reinterpret_cast<sockaddr*>(&bound), &size);
  address_.port = ntohs(bound.sin6_port);
}

Listener::~Listener() {
  close(descriptor_);
}

std::optional<Socket> Listener::accept() const {
  const int descriptor = accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC);
  if (descriptor >= 0) {
    return Socket(descriptor);
  }
  if (errno == EMFILE || errno == ENFILE || errno == ENOMEM) {
    // The connection waits in the backlog until something is freed.
    std::this_thread::sleep_for(10ms);
  }
  return std::nullopt;
}

void Listener::shut() const {
  shutdown(descriptor_, SHUT_RDWR);
}

}  // namespace hermod::http
