#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "cluster/peers/peer_client.h"
#include "cluster/registry/registry.h"
#include "table/catalog/records.h"

namespace hermod::cluster {

/// Called every few milliseconds of a wait. It gives up by throwing.
using table::CheckRunning;

inline const CheckRunning kNeverGiveUp = [] {};
/// With kNotReady.
CheckRunning give_up_after(std::chrono::milliseconds patience);

/// Something that one node can ask of another, in Protobuf messages.
template <typename Request, typename Reply>
struct Method {
  std::string_view name;
};

/// Calls between nodes: POST /v1/cluster/METHOD with the cluster's secret. An Error that a handler
/// throws is thrown to its caller. kNotReady means "not here, or not now": the node is out of reach
/// or does not have the shard, and the call may be made again. Any thread may call.
class Peers {
 public:
  Peers(const Settings& settings, Registry& registry)
      : registry_(registry), client_(settings.ca_file) {}

  using BytesSink = std::function<void(std::string_view)>;

  /// Before the node joins. `handle(request, check)` runs on a thread of its own, and its `check`
  /// throws once the caller has given up.
  template <typename Request, typename Reply, typename Handler>
  void serve(Method<Request, Reply> method, Handler handle) {
    serve_stream(method, [handle](const Request& request, const auto& /*send*/,
                                  const CheckRunning& check) { return handle(request, check); });
  }

  /// `handle(request, send, check)` may send any number of replies before the one that it returns.
  template <typename Request, typename Reply, typename Handler>
  void serve_stream(Method<Request, Reply> method, Handler handle) {
    handlers_[std::string(method.name)] = [handle](std::string_view request, const BytesSink& send,
                                                   const CheckRunning& check) {
      const auto send_reply = [&send](const Reply& early) { send(early.SerializeAsString()); };
      const Reply last = handle(table::parse_stored<Request>(request), send_reply, check);
      return last.SerializeAsString();
    };
  }

  /// Waits until the member answers or leaves the cluster, or `check` throws. A call to this node
  /// runs on the calling thread.
  template <typename Request, typename Reply>
  Reply call(const Member& member, Method<Request, Reply> method, const Request& request,
             const CheckRunning& check = kNeverGiveUp) {
    Reply reply;
    stream(
        member, method, request, [&reply](Reply only) { reply = std::move(only); }, check);
    return reply;
  }

  /// The same, calling take(reply) for each reply as it comes.
  template <typename Request, typename Reply, typename Take>
  void stream(const Member& member, Method<Request, Reply> method, const Request& request,
              const Take& take, const CheckRunning& check) {
    const auto parse = [&take](std::string_view reply) { take(table::parse_stored<Reply>(reply)); };
    exchange(member, method.name, request.SerializeAsString(), parse, check);
  }

  // For the route.

  /// Throws kUnauthenticated.
  void authenticate(std::string_view secret) const;
  /// Returns the body's last frame, which tells of a failure too. `write` gets any before it.
  std::string answer(std::string_view method, std::string_view request, const BytesSink& write,
                     const CheckRunning& check) const;

 private:
  using RawHandler =
      std::function<std::string(std::string_view, const BytesSink&, const CheckRunning&)>;

  const RawHandler& handler_of(std::string_view method) const;
  void exchange(const Member& member, std::string_view method, const std::string& request,
                const BytesSink& take, const CheckRunning& check);
  long post(const Member& member, std::string_view method, const std::string& request,
            const BytesSink& take, const CheckRunning& check);

  Registry& registry_;
  PeerClient client_;
  std::map<std::string, RawHandler, std::less<>> handlers_;
};

}  // namespace hermod::cluster
