#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "storage/remote/object_store.h"

namespace hermod::storage {

struct HttpRequest {
  const char* method = "GET";
  std::string url;
  /// Each as "Name: value".
  std::vector<std::string> headers;
  /// For PUT and POST; null is an empty one.
  const ReadableFile* body = nullptr;
  /// Authenticates by SPNEGO, with the process's Kerberos ticket.
  bool negotiates = false;
  /// If longer than the client's.
  std::chrono::seconds stall_timeout{};
};

struct HttpReply {
  int status = 0;
  std::string body;
  std::string location;
  std::string etag;

  bool succeeded() const { return status / 100 == 2; }
};

/// Bytes in memory as a request's body. Borrows them.
class BytesFile final : public ReadableFile {
 public:
  explicit BytesFile(std::string_view bytes) : bytes_(bytes) {}

  std::string name() const override { return "a request"; }
  std::uint64_t size() const override { return bytes_.size(); }
  void read(std::uint64_t offset, std::span<char> target) const override {
    bytes_.copy(target.data(), target.size(), offset);
  }

 private:
  std::string_view bytes_;
};

/// libcurl, with time-outs and a pool of open connections. It follows no redirect and repeats no
/// request. Any thread may call.
class HttpClient {
 public:
  struct Options {
    std::chrono::seconds connect_timeout;
    /// A transfer fails that has hardly moved for so long.
    std::chrono::seconds stall_timeout;
    /// Refuses plain HTTP, so that a redirect cannot give a secret away.
    bool needs_tls = false;
    /// In place of the system's certificate authorities.
    std::string ca_file;
    // Requests are signed as for S3 if there is a key.
    std::string aws_key;
    std::string aws_secret;
    std::string aws_region;
  };

  HttpClient(Options options, Traffic& traffic);
  ~HttpClient();

  /// Returns whatever the server answers, or throws StorageError, which never quotes the URL. What
  /// the body throws is thrown on.
  HttpReply send(const HttpRequest& request);

 private:
  class Connection;

  const Options options_;
  Traffic& traffic_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

/// Escapes all but letters, digits and `-._~`, as S3's signatures need.
std::string escape_value(std::string_view text);
/// The same, but for '/'.
std::string escape_path(std::string_view path);

}  // namespace hermod::storage
