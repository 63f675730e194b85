#include "ingest/kafka/source_config.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>

#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "base/time_parser.h"

namespace hermod::ingest {
namespace {

/// Left out are those that would break exactly-once reading, load a library, reach a shell or
/// open a file.
constexpr auto kOpenSettings =
    std::to_array<std::string_view>({"broker.address.family",
                                     "check.crcs",
                                     "client.id",
                                     "client.rack",
                                     "enable.ssl.certificate.verification",
                                     "fetch.max.bytes",
                                     "fetch.min.bytes",
                                     "fetch.wait.max.ms",
                                     "group.id",
                                     "isolation.level",
                                     "max.partition.fetch.bytes",
                                     "queued.max.messages.kbytes",
                                     "receive.message.max.bytes",
                                     "sasl.mechanism",
                                     "sasl.mechanisms",
                                     "sasl.oauthbearer.client.id",
                                     "sasl.oauthbearer.extensions",
                                     "sasl.oauthbearer.method",
                                     "sasl.oauthbearer.scope",
                                     "sasl.oauthbearer.token.endpoint.url",
                                     "sasl.username",
                                     "security.protocol",
                                     "socket.timeout.ms",
                                     "ssl.ca.pem",
                                     "ssl.certificate.pem",
                                     "ssl.cipher.suites",
                                     "ssl.endpoint.identification.algorithm"});

constexpr auto kSecretSettings = std::to_array<std::string_view>(
    {"sasl.oauthbearer.client.secret", "sasl.password", "ssl.key.password", "ssl.key.pem"});

bool contains(std::span<const std::string_view> names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_write_option(std::string_view name) {
  const std::span<const OptionHelp> options = write_option_help();
  return std::any_of(options.begin(), options.end(),
                     [&](const OptionHelp& option) { return option.name == name; });
}

[[noreturn]] void refuse_unknown(const std::string& name) {
  if (name.starts_with("ssl.") && name.ends_with(".location")) {
    fail(ErrorCode::kBadRequest,
         "{} names a file, and SQL may open none; give the PEM text itself as \"ssl.ca.pem\", "
         "\"ssl.certificate.pem\" or \"ssl.key.pem\"",
         quoted_excerpt(name));
  }
  std::vector<std::string> known = {"brokers", "topic", "start"};
  known.insert(known.end(), kOpenSettings.begin(), kOpenSettings.end());
  known.insert(known.end(), kSecretSettings.begin(), kSecretSettings.end());
  for (const OptionHelp& option : write_option_help()) {
    known.emplace_back(option.name);
  }
  fail(ErrorCode::kBadRequest, "a source has no setting {}{}", quoted_excerpt(name),
       suggestion_for(name, known));
}

/// librdkafka hands a URL to libcurl, which would also read file://.
void require_no_file(const std::string& name, const std::string& value) {
  if (name.ends_with(".url") && !value.starts_with("https://") && !value.starts_with("http://")) {
    fail(ErrorCode::kBadRequest, "{} must begin with https:// or http://", name);
  }
}

void set_start(SourceConfig& config, const std::string& value) {
  config.starts_at_latest = value == "latest";
  if (value == "latest" || value == "earliest") {
    return;
  }
  const ParsedTime parsed = TimeParser().parse(value);
  if (!parsed.ok()) {
    fail(ErrorCode::kBadRequest, "start must be 'earliest', 'latest' or a time: {}",
         describe_time_failure(value, parsed.status));
  }
  config.start_time = parsed.time;
}

}  // namespace

SourceConfig SourceConfig::parse(const Settings& settings) {
  SourceConfig config;
  Settings write_settings;
  for (const auto& [name, value] : settings) {
    if (name == "brokers") {
      config.brokers = value;
    } else if (name == "topic") {
      config.topic = value;
    } else if (name == "start") {
      set_start(config, value);
    } else if (is_write_option(name)) {
      write_settings.emplace_back(name, value);
    } else if (contains(kOpenSettings, name) || contains(kSecretSettings, name)) {
      require_no_file(name, value);
      config.client.emplace_back(name, value);
    } else {
      refuse_unknown(name);
    }
  }
  if (config.brokers.empty() || config.topic.empty()) {
    fail(ErrorCode::kBadRequest, "a source needs brokers = 'host:9092' and topic = 'name'");
  }
  config.write = WriteOptions::parse(write_settings);
  return config;
}

std::string SourceConfig::without_secrets(std::string text) const {
  for (const auto& [name, value] : client) {
    if (contains(kSecretSettings, name) && !value.empty()) {
      absl::StrReplaceAll({{value, "***"}}, &text);
    }
  }
  return text;
}

}  // namespace hermod::ingest
