#include "cluster/peers/peers.h"

#include <openssl/crypto.h>

#include "base/conversion.h"
#include "cluster/peers/frames.h"

namespace hermod::cluster {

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

std::string Peers::answer(std::string_view method, std::string_view request, const BytesSink& write,
                          const CheckRunning& check) const {
  try {
    const auto send = [&write](std::string_view reply) { write(early_frame(reply)); };
    return last_frame(handler_of(method)(request, send, check));
  } catch (const Error& error) {
    return error_frame(error);
  }
}

void Peers::exchange(const Member& member, std::string_view method, const std::string& request,
                     const BytesSink& take, const CheckRunning& check) {
  if (member.id == registry_.self()) {
    take(handler_of(method)(request, take, check));
    return;
  }
  FrameReader frames(take);
  const long status =
      post(member, method, request, std::bind_front(&FrameReader::add, &frames), check);
  if (status != 200) {
    const bool may_pass = status == 503 || status == 429;
    fail(may_pass ? ErrorCode::kNotReady : ErrorCode::kUnavailable,
         "node {} at {} answers with HTTP {}", member.name, member.url, status);
  }
  frames.finish();
}

long Peers::post(const Member& member, std::string_view method, const std::string& request,
                 const BytesSink& take, const CheckRunning& check) {
  const CheckRunning check_all = [&] {
    check();
    // Without a lease, this node would not hear of the other's death.
    registry_.check_lease(registry_.self());
    if (!registry_.view()->members.contains(member.id)) {
      fail(ErrorCode::kNotReady, "it has left the cluster");
    }
  };
  try {
    return client_.post(member.url, method, registry_.secret(), request, take, check_all);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotReady) {
      throw;
    }
    fail(ErrorCode::kNotReady, "no answer from node {} at {}: {}", member.name, member.url,
         error.what());
  }
}

}  // namespace hermod::cluster
