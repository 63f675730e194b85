#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/settings.h"

struct _zhandle;

namespace hermod::cluster {

/// One session, which reconnects by itself until it expires. Paths are below the root that the
/// settings name. Failures are thrown as kUnavailable, naming ZooKeeper; a change that fails so may
/// still have been made. Any thread may call.
class ZooKeeper {
 public:
  /// The server drops a connection that sends 1 MiB.
  static constexpr std::size_t kMaxRequestBytes = 1'000'000;

  struct Node {
    std::string data;
    std::int32_t version = 0;
    /// The session that an ephemeral node belongs to.
    std::uint64_t session = 0;
  };

  struct Children {
    std::vector<std::string> names;
    /// The parent's, and that of its list of children.
    std::int32_t version = 0;
    std::int32_t list_version = 0;
  };

  struct Step {
    enum class Kind { kCreate, kSet, kRemove };

    Kind kind = Kind::kCreate;
    std::string path;
    std::string data;
    /// What the node must have, if not just any.
    std::int32_t version = -1;
  };

  enum class Lifetime { kLasting, kSession };
  enum class Watch { kNo, kOnce };

  /// Connects, and makes the root if it is missing. With a secret, only those who have it can read
  /// or change what this session makes. `on_event` is called, on the client's thread, when a watch
  /// fires or the connection changes; it must not block.
  ZooKeeper(const Settings& settings, std::function<void()> on_event);
  ZooKeeper(const ZooKeeper&) = delete;
  /// Ends the session, and so its ephemeral nodes.
  ~ZooKeeper();

  std::uint64_t session() const;
  /// As the server granted it.
  std::chrono::milliseconds timeout() const;
  bool has_expired() const;

  /// False if the node exists.
  bool create(const std::string& path, const std::string& data, Lifetime lifetime);
  std::optional<Node> get(const std::string& path, Watch watch);
  Children children(const std::string& path, Watch watch);
  /// As of this call, even on a server that lags behind its leader.
  std::int32_t latest_version(const std::string& path);
  /// All or none. False if a version differs, or a node is missing.
  bool commit(std::span<const Step> steps);

 private:
  static void note_event(_zhandle* handle, int type, int state, const char* path, void* self);

  void wait_until_connected(std::chrono::milliseconds timeout);
  void make_root();
  _zhandle* connected_handle() const;
  void check(int status) const;

  std::string servers_;
  std::string root_;
  const bool is_private_;
  const std::function<void()> on_event_;
  std::mutex mutex_;
  std::condition_variable event_came_;
  _zhandle* handle_ = nullptr;
};

}  // namespace hermod::cluster
