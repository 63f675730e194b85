#include "app/serve/cluster_config.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "base/conversion.h"
#include "base/error.h"
#include "base/time_unit.h"
#include "http/client.h"

namespace hermod::app {
namespace {

constexpr std::size_t kMaxNodeNameBytes = 64;
constexpr std::size_t kMinClusterSecretBytes = 16;
/// No write is lost or doubled only as long as these are as the log sets them.
constexpr std::string_view kFixedKafkaSettings[] = {
    "acks",    "request.required.acks",    "enable.idempotence", "transactional.id",
    "retries", "message.send.max.retries", "auto.offset.reset",  "enable.auto.commit"};

void require(bool holds, const std::string& value, std::string_view expected) {
  if (!holds) {
    fail(ErrorCode::kBadRequest, "{} is not {}", quoted_excerpt(value), expected);
  }
}

/// A list in the configuration file arrives with a comma after each item.
std::string host_list(const std::string& value, std::string_view expected) {
  require(value.find(':') != std::string::npos && value.find("://") == std::string::npos, value,
          expected);
  return value.substr(0, value.find_last_not_of(',') + 1);
}

}  // namespace

void set_zookeeper(Config& config, const std::string& value) {
  config.cluster.zookeeper = host_list(value, "like zk1:2181,zk2:2181/hermod");
}

void set_zookeeper_timeout(Config& config, const std::string& value) {
  const std::int64_t length = parse_duration(value).value_or(0);
  require(length >= kOneSecond && length <= kOneHour, value, "a time from 1s to 1h");
  config.cluster.zookeeper_timeout = std::chrono::milliseconds(length / kOneMillisecond);
}

void set_kafka(Config& config, const std::string& value) {
  config.cluster.kafka = host_list(value, "like kafka1:9092,kafka2:9092");
}

void add_kafka_settings(Config& config, const std::string& value) {
  for (const absl::string_view setting : absl::StrSplit(value, ',', absl::SkipEmpty())) {
    const std::size_t equals = setting.find('=');
    if (equals == absl::string_view::npos) {
      fail(ErrorCode::kBadRequest, "each must be NAME=VALUE, with no comma in it");
    }
    const std::string name(setting.substr(0, equals));
    // librdkafka takes a topic's settings with or without this prefix.
    const std::string bare = name.starts_with("topic.") ? name.substr(name.find('.') + 1) : name;
    if (std::ranges::count(kFixedKafkaSettings, bare) > 0) {
      fail(ErrorCode::kBadRequest, "{} cannot be changed: writes could be lost or doubled", name);
    }
    config.cluster.kafka_settings.emplace_back(name, setting.substr(equals + 1));
  }
}

void set_node(Config& config, const std::string& value) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  require(!value.empty() && value.size() <= kMaxNodeNameBytes && value[0] != '.' &&
              std::ranges::all_of(value, is_allowed),
          value, "a name of up to 64 letters, digits, '-', '_' and '.'");
  config.cluster.node = value;
}

void set_advertise(Config& config, const std::string& value) {
  http::Endpoint::parse(value, "");
  config.cluster.url = value.substr(0, value.find_last_not_of('/') + 1);
}

void set_cluster_secret(Config& config, const std::string& value) {
  if (value.size() < kMinClusterSecretBytes || !std::ranges::all_of(value, absl::ascii_isgraph)) {
    fail(ErrorCode::kBadRequest, "it must have at least {} characters of ASCII, and no space",
         kMinClusterSecretBytes);
  }
  config.cluster.secret = value;
}

void set_cluster_ca(Config& config, const std::string& value) {
  require(!value.empty(), value, "a file");
  config.cluster.ca_file = value;
}

void set_fan_in(Config& config, const std::string& value) {
  const std::int64_t count = parse_bigint(value).value_or(0);
  require(count >= 2 && count <= 64, value, "a number from 2 to 64");
  config.cluster.fan_in = count;
}

void check_cluster(const Config& config) {
  const cluster::Settings& cluster = config.cluster;
  if (cluster.zookeeper.empty()) {
    if (!cluster.kafka.empty() || !cluster.node.empty() || !cluster.url.empty()) {
      fail(ErrorCode::kBadRequest,
           "kafka, node and advertise are for a node of a cluster, which needs zookeeper too");
    }
  } else if (cluster.kafka.empty() || config.storage.empty()) {
    fail(ErrorCode::kBadRequest,
         "a node of a cluster needs kafka, for its log, and storage, for its segments, as well as "
         "zookeeper");
  } else if (config.demo) {
    fail(ErrorCode::kBadRequest, "the demo runs on a server of its own, with no zookeeper");
  }
}

}  // namespace hermod::app
