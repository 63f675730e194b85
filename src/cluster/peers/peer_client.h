#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "table/query_runner.h"

namespace hermod::cluster {

/// Posts to other nodes over connections that it keeps. libcurl sends a request again if a kept
/// connection closes without a reply, so a method must bear being called twice. Any thread may
/// call.
class PeerClient {
 public:
  struct Reply {
    long status = 0;
    std::string body;
  };

  /// `ca_file` may be empty.
  explicit PeerClient(std::string ca_file);
  ~PeerClient();

  /// Waits for as long as `check` does not throw. A connection that fails is kNotReady.
  Reply post(const std::string& url, const std::string& secret, std::string_view body,
             const table::CheckRunning& check);

 private:
  class Connection;

  const std::string ca_file_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace hermod::cluster
