#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/log.h"
#include "cluster/settings.h"
#include "http/address.h"
#include "http/gate.h"
#include "ingest/write_options.h"

namespace hermod::app {

inline constexpr std::string_view kDefaultDataDirectory = "hermod-data";
/// Below this, a few requests of the usual size would not fit.
inline constexpr std::size_t kMinMemoryBytes = 64'000'000;

/// What is absent is chosen at the start, to suit the machine.
struct Config {
  std::optional<std::string> data;
  http::Address listen = {.host = "127.0.0.1", .port = 7440};
  std::optional<std::size_t> memory_bytes;
  std::optional<std::size_t> threads;
  std::size_t open_tables = 2048;
  /// A URL, or empty.
  std::string storage;
  std::optional<std::size_t> disk_cache_bytes;
  std::vector<http::Token> tokens;
  bool no_auth = false;
  std::vector<std::string> allowed_hosts;
  /// Both or neither.
  std::string tls_certificate;
  std::string tls_key;
  std::size_t max_connections = 1000;
  log::Format log_format = log::Format::kText;
  std::chrono::milliseconds slow_query = std::chrono::seconds(1);
  std::string elasticsearch_version = "8.17.0";
  bool demo = false;
  /// With no `zookeeper`, the server is on its own.
  cluster::Settings cluster;
};

/// A setting `some_name` is that key in the file, the variable HERMOD_SOME_NAME, and the flag
/// `--some-name`.
struct SettingHelp {
  std::string_view name;
  /// Empty for a switch.
  std::string_view value_name;
  std::string_view meaning;
};

std::vector<SettingHelp> setting_help();

/// Flags override variables, which override the TOML file, if one is named. Throws kBadRequest,
/// saying where the bad key or value was found, and for a server open to all by accident.
Config read_config(const std::string& file, const ingest::Settings& flags);

}  // namespace hermod::app
