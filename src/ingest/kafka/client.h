#pragma once

#include <librdkafka/rdkafka.h>

#include <memory>
#include <string>

#include "ingest/write_options.h"

// Owners for librdkafka's handles. Only sources that talk to Kafka include this.

namespace hermod::ingest {

template <auto destroy>
struct Destroyer {
  template <typename T>
  void operator()(T* handle) const {
    destroy(handle);
  }
};

template <typename T, auto destroy>
using Owned = std::unique_ptr<T, Destroyer<destroy>>;

using KafkaConfig = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using KafkaClient = Owned<rd_kafka_t, rd_kafka_destroy>;
using KafkaTopic = Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>;

// Each throws kBadRequest with librdkafka's reason.

/// Later settings override earlier ones. The client's log goes to ours.
KafkaConfig make_config(const Settings& settings);
KafkaClient make_client(rd_kafka_type_t type, KafkaConfig config);
KafkaTopic make_topic(const KafkaClient& client, const std::string& name);

}  // namespace hermod::ingest
