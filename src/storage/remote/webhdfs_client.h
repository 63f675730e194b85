#pragma once

#include <atomic>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "storage/remote/http_client.h"
#include "storage/remote/retrier.h"

namespace hermod::storage {

struct WebHdfsSettings {
  /// Each as "host:port". At most one of them is active.
  std::vector<std::string> name_nodes;
  bool uses_tls = false;
  /// With no '/' at either end. It may be empty.
  std::string path;
  /// For a cluster with simple authentication.
  std::string user;
  /// Holds a delegation token. It is read for each request, so the token can be replaced.
  std::string token_file;
  std::string ca_file;
  Patience patience;
};

struct HdfsReply : HttpReply {
  /// One of the expected exceptions, or empty.
  std::string exception;
};

/// The requests of WebHDFS: it authenticates, finds the active NameNode and reads Hadoop's
/// exceptions. Any thread may call.
class WebHdfsClient {
 public:
  /// The names of the exceptions that the caller deals with. Others become StorageError.
  using Expected = std::set<std::string>;
  using NameNode = std::string;

  WebHdfsClient(const std::string& url, WebHdfsSettings settings, Traffic& traffic);

  /// Tries all of `steps` on each NameNode in turn, and retries. A standby may take part in the
  /// first steps of a write, so only the last shows that it was active.
  void run(std::string_view action, const std::string& key,
           const std::function<void(const NameNode&)>& steps);

  /// `operation` is the query string from the name of the operation on: "OPEN&offset=0".
  HdfsReply ask(const NameNode& node, const char* method, const std::string& key,
                std::string_view operation, const Expected& expected = {});
  /// Asks the DataNode that a NameNode has redirected to. The URL may hold a token.
  HdfsReply follow(HttpRequest request, const Expected& expected = {});

  std::string path_of(const std::string& key) const;

 private:
  std::string delegation_token() const;
  HdfsReply judge(HttpReply reply, const Expected& expected, const std::string& token) const;

  const WebHdfsSettings settings_;
  HttpClient http_;
  Retrier retrier_;
  std::atomic<std::size_t> active_ = 0;
  /// Since a NameNode asked for Kerberos.
  std::atomic<bool> negotiates_ = false;
};

/// The value of a parameter, as it is written, or empty.
std::string parameter_of(std::string_view url, std::string_view name);

}  // namespace hermod::storage
