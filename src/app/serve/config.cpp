#include "app/serve/config.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "app/serve/cluster_config.h"
#include "app/serve/tokens.h"
#include "base/byte_size.h"
#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "base/time_unit.h"

namespace hermod::app {
namespace {

constexpr std::int64_t kMaxThreads = 1024;
constexpr std::int64_t kMaxOpenTables = 10'000'000;
/// Each has a thread.
constexpr std::int64_t kMaxConnections = 30'000;

[[noreturn]] void fail_value(const std::string& value, std::string_view expected) {
  fail(ErrorCode::kBadRequest, "{} is not {}", quoted_excerpt(value), expected);
}

bool parse_switch(const std::string& value) {
  bool on = false;
  if (!absl::SimpleAtob(value, &on)) {
    fail_value(value, "true or false");
  }
  return on;
}

std::size_t parse_count(const std::string& value, std::int64_t most) {
  const std::int64_t count = parse_bigint(value).value_or(0);
  if (count < 1 || count > most) {
    fail_value(value, fmt::format("a number from 1 to {}", most));
  }
  return count;
}

std::string parse_file_name(const std::string& value) {
  if (value.empty()) {
    fail_value(value, "a file");
  }
  return value;
}

void set_storage(Config& config, const std::string& value) {
  config.storage = value;
}

void set_disk_cache(Config& config, const std::string& value) {
  config.disk_cache_bytes = value == "0" ? 0 : parse_byte_size(value);
  if (!config.disk_cache_bytes) {
    fail_value(value, "a size such as 20GB, or 0");
  }
}

void set_data(Config& config, const std::string& value) {
  if (value.empty()) {
    fail_value(value, "a directory");
  }
  config.data = value;
}

void set_listen(Config& config, const std::string& value) {
  config.listen = http::Address::parse(value);
}

void set_memory(Config& config, const std::string& value) {
  config.memory_bytes = parse_byte_size(value);
  if (config.memory_bytes.value_or(0) < kMinMemoryBytes) {
    fail_value(value, "a size from 64MB, such as 4GB");
  }
}

void set_threads(Config& config, const std::string& value) {
  config.threads = parse_count(value, kMaxThreads);
}

void set_open_tables(Config& config, const std::string& value) {
  config.open_tables = parse_count(value, kMaxOpenTables);
}

void add_admin_token(Config& config, const std::string& value) {
  add_token({.secret = value, .bearer = {.name = "admin_token"}}, config.tokens);
}

void set_no_auth(Config& config, const std::string& value) {
  config.no_auth = parse_switch(value);
}

void add_allowed_hosts(Config& config, const std::string& value) {
  for (const absl::string_view host : absl::StrSplit(value, ',', absl::SkipWhitespace())) {
    config.allowed_hosts.emplace_back(absl::StripAsciiWhitespace(host));
  }
}

void set_tls_certificate(Config& config, const std::string& value) {
  config.tls_certificate = parse_file_name(value);
}

void set_tls_key(Config& config, const std::string& value) {
  config.tls_key = parse_file_name(value);
}

void set_max_connections(Config& config, const std::string& value) {
  config.max_connections = parse_count(value, kMaxConnections);
}

void set_log_format(Config& config, const std::string& value) {
  if (value != "text" && value != "json") {
    fail_value(value, "text or json");
  }
  config.log_format = value == "json" ? log::Format::kJson : log::Format::kText;
}

void set_slow_query(Config& config, const std::string& value) {
  const std::int64_t length = parse_duration(value).value_or(-1);
  if (length < 0) {
    fail_value(value, "a time such as 500ms or 5s");
  }
  config.slow_query = std::chrono::milliseconds(length / kOneMillisecond);
}

void set_elasticsearch_version(Config& config, const std::string& value) {
  if (std::ranges::count(value, '.') != 2 ||
      value.find_first_not_of("0123456789.") != std::string::npos) {
    fail_value(value, "a version such as 8.17.0");
  }
  config.elasticsearch_version = value;
}

void set_demo(Config& config, const std::string& value) {
  config.demo = parse_switch(value);
}

struct Setting {
  SettingHelp help;
  void (*set)(Config&, const std::string& value);
};

constexpr std::array kSettings = {
    Setting{{"data", "DIR", "Where everything is stored (hermod-data)"}, set_data},
    Setting{{"listen", "HOST:PORT", "The address to serve (127.0.0.1:7440)"}, set_listen},
    Setting{{"memory", "SIZE", "A ceiling, as 4GB (half of the machine's or cgroup's)"},
            set_memory},
    Setting{{"threads", "COUNT", "Cores that one query or job may use (all)"}, set_threads},
    Setting{{"open_tables", "COUNT", "Idle tables that stay open, with their footers (2048)"},
            set_open_tables},
    Setting{{"storage", "URL", "Where tables are offloaded: s3://, webhdfs:// or file://"},
            set_storage},
    Setting{{"disk_cache", "SIZE", "Local disk for blocks read from storage (up to a tenth of it)"},
            set_disk_cache},
    Setting{{"admin_token", "TOKEN", "A token that may do anything; safer as HERMOD_ADMIN_TOKEN"},
            add_admin_token},
    Setting{{"no_auth", "", "Let whoever reaches an address beyond loopback do anything"},
            set_no_auth},
    Setting{{"allow_host", "NAME", "Another name that clients call this server by; * for any"},
            add_allowed_hosts},
    Setting{{"tls_certificate", "FILE", "Serve HTTPS with this PEM certificate and its chain"},
            set_tls_certificate},
    Setting{{"tls_key", "FILE", "The certificate's private key, as PEM"}, set_tls_key},
    Setting{{"max_connections", "COUNT", "Clients served at once (1000)"}, set_max_connections},
    Setting{{"log_format", "FORMAT", "text or json (text)"}, set_log_format},
    Setting{{"slow_query", "TIME", "Log the statements that take longer (1s)"}, set_slow_query},
    Setting{{"elasticsearch_version", "VERSION", "What shippers are told at GET / (8.17.0)"},
            set_elasticsearch_version},
    Setting{{"zookeeper", "HOSTS/ROOT", "Be a node of the cluster that this ZooKeeper keeps"},
            set_zookeeper},
    Setting{{"zookeeper_timeout", "TIME", "How long a dead node goes unnoticed (6s)"},
            set_zookeeper_timeout},
    Setting{{"kafka", "HOSTS", "The brokers that hold the cluster's log"}, set_kafka},
    Setting{{"kafka_setting", "NAME=VALUE", "For librdkafka, as security.protocol=SSL"},
            add_kafka_settings},
    Setting{{"node", "NAME", "This node's name (the host's)"}, set_node},
    Setting{{"advertise", "URL", "Where other nodes reach this one (what it listens on)"},
            set_advertise},
    Setting{
        {"cluster_secret", "SECRET", "What nodes show each other; safer as HERMOD_CLUSTER_SECRET"},
        set_cluster_secret},
    Setting{{"cluster_ca", "FILE", "Who vouches for the other nodes' certificates (the system)"},
            set_cluster_ca},
    Setting{{"fan_in", "N", "The most other nodes whose results this one merges (4)"}, set_fan_in},
    Setting{{"demo", "", "Run a Kafka broker inside, with generated logs flowing"}, set_demo},
};

/// `source` says where the setting was found.
void apply(Config& config, std::string_view name, const std::string& value,
           std::string_view source) {
  std::vector<std::string> known = {"tokens"};
  for (const Setting& setting : kSettings) {
    known.emplace_back(setting.help.name);
    if (setting.help.name != name) {
      continue;
    }
    try {
      setting.set(config, value);
      return;
    } catch (const Error& error) {
      fail(error.code(), "{}: {}: {}", source, name, error.what());
    }
  }
  fail(ErrorCode::kBadRequest, "{}: there is no setting {}{}", source, quoted_excerpt(name),
       suggestion_for(name, known));
}

/// As a flag would give it. Empty for what no flag could give.
std::string text_of(const toml::node& node) {
  if (const toml::array* list = node.as_array()) {
    std::string joined;
    for (const toml::node& item : *list) {
      joined += text_of(item) + ',';
    }
    return joined;
  }
  if (node.is_boolean()) {
    return node.value_or(false) ? "true" : "false";
  }
  if (node.is_integer()) {
    return std::to_string(node.value_or(std::int64_t{0}));
  }
  return node.value_or(std::string());
}

std::vector<std::string> strings_of(const toml::node& node) {
  const toml::array* list = node.as_array();
  if (list == nullptr || !(list->empty() || list->is_homogeneous(toml::node_type::string))) {
    fail(ErrorCode::kBadRequest, R"(tables must be a list of names, as in ["web", "app_*"])");
  }
  std::vector<std::string> strings;
  for (const toml::node& item : *list) {
    strings.push_back(text_of(item));
  }
  return strings;
}

http::Token token_of(const toml::table& entry) {
  const std::array<std::string, 4> known = {"token", "name", "role", "tables"};
  for (const auto& [key, node] : entry) {
    if (std::ranges::count(known, key.str()) == 0) {
      const std::string suggestion = suggestion_for(key.str(), known);
      fail(ErrorCode::kBadRequest, "a token has no key {}{}", quoted_excerpt(key.str()),
           suggestion.empty() ? "; other settings go above the first [[tokens]]" : suggestion);
    }
  }
  const toml::node* tables = entry.get("tables");
  return {.secret = entry["token"].value_or(std::string()),
          .bearer = {.name = entry["name"].value_or(std::string()),
                     .access = parse_role(entry["role"].value_or(std::string())),
                     .scope = tables != nullptr ? parse_tables(strings_of(*tables))
                                                : query::TableScope()}};
}

void apply_tokens(Config& config, const toml::node& entries, const std::string& file) {
  if (!entries.is_array_of_tables()) {
    fail(ErrorCode::kBadRequest, "{}:{}: put each token under a line [[tokens]] of its own", file,
         entries.source().begin.line);
  }
  for (const toml::node& entry : *entries.as_array()) {
    try {
      add_token(token_of(*entry.as_table()), config.tokens);
    } catch (const Error& error) {
      fail(error.code(), "{}:{}: {}", file, entry.source().begin.line, error.what());
    }
  }
}

void apply_file(Config& config, const std::string& file) {
  if (std::error_code ignored; std::filesystem::is_directory(file, ignored)) {
    fail(ErrorCode::kBadRequest, "{} is a directory, not a TOML file", file);
  }
  try {
    for (const auto& [key, node] : toml::parse_file(file)) {
      if (key.str() == "tokens") {
        apply_tokens(config, node, file);
      } else {
        apply(config, key.str(), text_of(node),
              fmt::format("{}:{}", file, key.source().begin.line));
      }
    }
  } catch (const toml::parse_error& error) {
    const auto line = error.source().begin.line;
    fail(ErrorCode::kBadRequest, "{}{}: {}", file, line > 0 ? fmt::format(":{}", line) : "",
         error.description());
  }
}

void apply_variables(Config& config) {
  for (const Setting& setting : kSettings) {
    const std::string variable = absl::AsciiStrToUpper(fmt::format("HERMOD_{}", setting.help.name));
    if (const char* value = std::getenv(variable.c_str()); value != nullptr && *value != '\0') {
      apply(config, setting.help.name, value, variable);
    }
  }
}

void check_combination(const Config& config) {
  if (config.tls_certificate.empty() != config.tls_key.empty()) {
    fail(ErrorCode::kBadRequest, "TLS needs both tls_certificate and tls_key");
  }
  if (config.no_auth && !config.tokens.empty()) {
    fail(ErrorCode::kBadRequest,
         "no_auth is set, and yet there are tokens; remove one or the other");
  }
  if (!http::is_loopback(config.listen.host) && !config.no_auth && config.tokens.empty()) {
    fail(ErrorCode::kBadRequest,
         "{} can be reached from other machines, and with no access token anyone there could read "
         "and drop every table; set HERMOD_ADMIN_TOKEN, add [[tokens]] to the configuration, or "
         "say --no-auth if the network is trusted",
         config.listen.to_string());
  }
}

}  // namespace

std::vector<SettingHelp> setting_help() {
  std::vector<SettingHelp> help;
  for (const Setting& setting : kSettings) {
    help.push_back(setting.help);
  }
  return help;
}

Config read_config(const std::string& file, const ingest::Settings& flags) {
  Config config;
  if (!file.empty()) {
    apply_file(config, file);
  }
  apply_variables(config);
  for (const auto& [name, value] : flags) {
    apply(config, name, value, "the command line");
  }
  check_combination(config);
  check_cluster(config);
  return config;
}

}  // namespace hermod::app
