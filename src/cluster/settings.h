#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "ingest/write_options.h"

namespace hermod::cluster {

/// What makes a server a node of a cluster.
struct Settings {
  /// `host:port[,host:port...][/root]`.
  std::string zookeeper;
  /// After so long without a heartbeat, a node's shards go to the others.
  std::chrono::milliseconds zookeeper_timeout = std::chrono::seconds(6);
  /// The brokers that hold the shards' logs, and any further settings for librdkafka.
  std::string kafka;
  ingest::Settings kafka_settings;
  /// No two live nodes have the same.
  std::string node;
  /// Where the other nodes reach this one.
  std::string url;
  /// If empty, the first node makes one up and leaves it in ZooKeeper.
  std::string secret;
  /// Who vouches for the other nodes' certificates, if not the system's authorities.
  std::string ca_file;
  /// The most nodes whose results one node merges, beside its own.
  std::size_t fan_in = 4;
};

}  // namespace hermod::cluster
