#include "app/serve/config.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <toml++/toml.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/byte_size.h"
#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"

namespace hermod::app {
namespace {

/// Below this, a few requests of the usual size would not fit.
constexpr std::size_t kMinMemoryBytes = 64'000'000;
constexpr std::int64_t kMaxThreads = 1024;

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
  const std::int64_t threads = parse_bigint(value).value_or(0);
  if (threads < 1 || threads > kMaxThreads) {
    fail_value(value, fmt::format("a number from 1 to {}", kMaxThreads));
  }
  config.threads = threads;
}

void set_no_auth(Config& config, const std::string& value) {
  config.no_auth = parse_switch(value);
}

void add_allowed_hosts(Config& config, const std::string& value) {
  for (const absl::string_view host : absl::StrSplit(value, ',', absl::SkipWhitespace())) {
    config.allowed_hosts.emplace_back(absl::StripAsciiWhitespace(host));
  }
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
    Setting{{"no_auth", "", "Let whoever reaches an address beyond loopback do anything"},
            set_no_auth},
    Setting{{"allow_host", "NAME", "Another name that clients call this server by; * for any"},
            add_allowed_hosts},
    Setting{{"demo", "", "Run a Kafka broker inside, with generated logs flowing"}, set_demo},
};

/// `source` says where the setting was found.
void apply(Config& config, std::string_view name, const std::string& value,
           std::string_view source) {
  std::vector<std::string> known;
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

void apply_file(Config& config, const std::string& file) {
  if (std::error_code ignored; std::filesystem::is_directory(file, ignored)) {
    fail(ErrorCode::kBadRequest, "{} is a directory, not a TOML file", file);
  }
  try {
    for (const auto& [key, node] : toml::parse_file(file)) {
      apply(config, key.str(), text_of(node), fmt::format("{}:{}", file, key.source().begin.line));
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
  if (!http::is_loopback(config.listen.host) && !config.no_auth) {
    fail(ErrorCode::kBadRequest,
         "{} can be reached from other machines, and with no access token anyone there could read "
         "and drop every table; listen on 127.0.0.1, or say --no-auth if the network is trusted",
         config.listen.to_string());
  }
  return config;
}

}  // namespace hermod::app
