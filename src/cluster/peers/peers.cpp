#include "cluster/peers/peers.h"

#include <openssl/crypto.h>

#include "base/conversion.h"
#include "proto/calls.pb.h"

namespace hermod::cluster {
namespace {

// The last byte of a reply says what the others are.
constexpr char kReply = 'R';
constexpr char kError = 'E';

std::string encode(const Error& error) {
  proto::CallError sent;
  // Whoever cancels a call is its caller, who has stopped listening, or a node that is stopping.
  const bool is_cancelled = error.code() == ErrorCode::kCancelled;
  sent.set_code(std::string(name_of(is_cancelled ? ErrorCode::kNotReady : error.code())));
  sent.set_message(error.what());
  return sent.SerializeAsString();
}

[[noreturn]] void rethrow(std::string_view bytes) {
  const auto sent = table::parse_stored<proto::CallError>(bytes);
  for (int code = 0; code <= static_cast<int>(ErrorCode::kDiskFull); ++code) {
    if (name_of(static_cast<ErrorCode>(code)) == sent.code()) {
      throw Error(static_cast<ErrorCode>(code), sent.message());
    }
  }
  throw Error(ErrorCode::kUnavailable, sent.message());
}

}  // namespace

CheckRunning give_up_after(std::chrono::milliseconds patience) {
  return [deadline = std::chrono::steady_clock::now() + patience] {
    if (std::chrono::steady_clock::now() > deadline) {
      fail(ErrorCode::kNotReady, "it takes too long");
    }
  };
}

void Peers::authenticate(std::string_view secret) const {
  const std::string own = registry_.secret();
  if (own.empty() || secret.size() != own.size() ||
      CRYPTO_memcmp(secret.data(), own.data(), own.size()) != 0) {
    fail(ErrorCode::kUnauthenticated, "this route is for nodes, and needs the cluster's secret");
  }
}

const Peers::RawHandler& Peers::handler_of(std::string_view method) const {
  const auto found = handlers_.find(method);
  if (found == handlers_.end()) {
    fail(ErrorCode::kUnavailable, "a node runs a version of Hermod that has no call {}",
         quoted_excerpt(method));
  }
  return found->second;
}

std::string Peers::answer(std::string_view method, std::string_view request,
                          const CheckRunning& check) const {
  try {
    return handler_of(method)(request, check) + kReply;
  } catch (const Error& error) {
    return encode(error) + kError;
  }
}

std::string Peers::send(const Member& member, std::string_view method, const std::string& request,
                        const CheckRunning& check) {
  if (member.id == registry_.self()) {
    return handler_of(method)(request, check);
  }
  PeerClient::Reply reply = post(member, method, request, check);
  if (reply.status != 200 || reply.body.empty()) {
    const bool may_pass = reply.status == 503 || reply.status == 429;
    fail(may_pass ? ErrorCode::kNotReady : ErrorCode::kUnavailable,
         "node {} at {} answers with HTTP {}", member.name, member.url, reply.status);
  }
  const char kind = reply.body.back();
  reply.body.pop_back();
  if (kind != kReply) {
    rethrow(reply.body);
  }
  return std::move(reply.body);
}

PeerClient::Reply Peers::post(const Member& member, std::string_view method,
                              const std::string& request, const CheckRunning& check) {
  const CheckRunning check_all = [&] {
    check();
    // Without a lease, this node would not hear of the other's death.
    registry_.check_lease(registry_.self());
    if (!registry_.view()->members.contains(member.id)) {
      fail(ErrorCode::kNotReady, "it has left the cluster");
    }
  };
  try {
    return client_.post(fmt::format("{}/v1/cluster/{}", member.url, method), registry_.secret(),
                        request, check_all);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotReady) {
      throw;
    }
    fail(ErrorCode::kNotReady, "no answer from node {} at {}: {}", member.name, member.url,
         error.what());
  }
}

}  // namespace hermod::cluster
