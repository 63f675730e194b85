#pragma once

#include <string>

#include "app/serve/config.h"

// The settings of a node of a cluster. Each throws kBadRequest for a bad value, and quotes no
// secret.
namespace hermod::app {

void set_zookeeper(Config& config, const std::string& value);
void set_zookeeper_timeout(Config& config, const std::string& value);
void set_kafka(Config& config, const std::string& value);
void add_kafka_settings(Config& config, const std::string& value);
void set_node(Config& config, const std::string& value);
void set_advertise(Config& config, const std::string& value);
void set_cluster_secret(Config& config, const std::string& value);
void set_cluster_ca(Config& config, const std::string& value);
void set_fan_in(Config& config, const std::string& value);

/// For settings that make no sense without others.
void check_cluster(const Config& config);

}  // namespace hermod::app
