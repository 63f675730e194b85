#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "http/client.h"

namespace hermod::bench {

/// An empty directory under the cache, which is on a real disk more often than /tmp is.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

struct Limits {
  std::string memory = "1GB";
  /// How many files and connections it may have open, if fewer than this process.
  std::optional<int> descriptors;
};

/// The real program, with its defaults but for the limits.
class Server {
 public:
  explicit Server(Limits limits = {}) : limits_(std::move(limits)) { start(); }
  ~Server() { kill(); }

  /// Returns once it is ready.
  void start();
  /// With SIGKILL.
  void kill();
  /// With SIGTERM.
  void stop();

  /// Has the kernel forget what it has cached of the stopped server's files.
  void evict_files() const;

  /// The value of a series, such as `hermod_phase_rows{phase="ram"}`.
  double metric(std::string_view series) const;
  http::Endpoint endpoint() const { return {.address = address_}; }
  double resident_megabytes() const { return megabytes("VmRSS:"); }
  double peak_megabytes() const { return megabytes("VmHWM:"); }

 private:
  double megabytes(std::string_view field) const;

  const Limits limits_;
  Folder data_;
  http::Address address_;
  pid_t process_ = 0;
};

/// One client. Any reply but 200 and 429, after which it asks again, is thrown.
class Connection {
 public:
  explicit Connection(const Server& server) : client_(server.endpoint()) {}

  /// The rows as CSV, without the header.
  std::string sql(std::string_view statement);
  std::int64_t integer(std::string_view query) { return std::stoll(sql(query)); }
  void write(std::string_view table, std::string_view json_lines);
  std::string post(std::string target, std::string_view body);

 private:
  http::Client client_;
};

}  // namespace hermod::bench
