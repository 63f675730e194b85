#pragma once

#include <functional>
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
  /// Gets the bytes of a body with status 200 as they come. The other node waits for it.
  using BodySink = std::function<void(std::string_view bytes)>;

  /// `ca_file` may be empty.
  explicit PeerClient(std::string ca_file);
  ~PeerClient();

  /// Posts to `url`/v1/cluster/`method`, and returns the HTTP status. Waits for as long as `check`
  /// does not throw. A connection that fails is kNotReady.
  long post(const std::string& url, std::string_view method, const std::string& secret,
            std::string_view body, const BodySink& take, const table::CheckRunning& check);

 private:
  class Connection;

  const std::string ca_file_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace hermod::cluster
